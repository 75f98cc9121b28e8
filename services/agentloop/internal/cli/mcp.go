package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/toolresult"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve an interactive coding agent over MCP, on standard input and output",
		Long: `Serve an interactive coding agent over MCP, on standard input and output.

It can search memory, start and follow loops, read their artifacts and run a gate. It cannot approve.
When the client goes, this folder's loops stop and can be resumed. Those at a server go on.`,
		Example: "  claude mcp add agentloop -- agentloop mcp",
		Args:    arguments(0, 0),
		RunE:    func(command *cobra.Command, _ []string) error { return a.serveMCP(command.Context()) },
	}
}

// mcpSession runs each tool call as a command of its own, within this process.
// So a call reads the settings afresh, its failure is its own, and an idle session holds no lock.
type mcpSession struct {
	root *app
	// ended is closed when the client has gone.
	ended <-chan struct{}
	// loops follow the loops that calls have started.
	loops sync.WaitGroup
}

func (a *app) serveMCP(ctx context.Context) error {
	if progress.NewOutput(os.Stdin).Terminal {
		a.display.Say("This waits for an MCP client on standard input; `agentloop mcp --help` shows how to add it to one. Ctrl-D ends it.")
	}
	// A client that dies closes the pipes, and the agents are still to be stopped in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, end := context.WithCancel(ctx)
	s := &mcpSession{root: a, ended: ctx.Done()}
	defer s.loops.Wait()
	defer end()
	server := mcp.NewServer(&mcp.Implementation{Name: "agentloop", Version: version()}, &mcp.ServerOptions{Instructions: mcpInstructions})
	server.AddReceivingMiddleware(boundResults)
	s.addTools(server)
	if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("the MCP session broke: %w; standard input takes only an MCP client's messages", err)
	}
	return nil
}

// open begins a command that stops with ctx, with the session, or when it fails.
// The caller closes it. Its standard output goes nowhere.
func (s *mcpSession) open(ctx context.Context, stderr io.Writer) (context.Context, *app) {
	ctx, stop := context.WithCancelCause(ctx)
	a := &app{
		remote: s.root.remote, globals: s.root.globals, out: progress.Output{Writer: io.Discard},
		display: progress.NewDisplay(progress.Output{Writer: stderr}), fail: stop,
	}
	a.onClose(func() { stop(nil) })
	go func() {
		select {
		case <-s.ended:
			stop(errors.New("agentloop mcp is stopping"))
		case <-ctx.Done():
		}
	}()
	return ctx, a
}

// toolError words a command's failure as the command line would.
func toolError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	_, message := explain(err)
	return errors.New(message)
}

// asTool makes a tool of a command that ends with its call.
func asTool[In, Out any](s *mcpSession, do func(*app, context.Context, In) (Out, error)) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		ctx, a := s.open(ctx, os.Stderr)
		defer a.close()
		out, err := do(a, ctx, in)
		return nil, out, toolError(ctx, err)
	}
}

// asTextTool is asTool for a result that reads better as it is than inside JSON.
func asTextTool[In any](s *mcpSession, do func(*app, context.Context, In) (string, error)) mcp.ToolHandlerFor[In, any] {
	return func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		_, text, err := asTool(s, do)(ctx, request, in)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	}
}

// boundResults is for errors, which may quote arguments of any size. Tools bound their own results.
func boundResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if called, ok := result.(*mcp.CallToolResult); ok && called != nil && called.IsError {
			for _, content := range called.Content {
				if text, ok := content.(*mcp.TextContent); ok {
					text.Text = toolresult.Cut(text.Text, toolresult.Room/4)
				}
			}
		}
		return result, err
	}
}
