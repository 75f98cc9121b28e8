// Package mcpserver serves an interactive coding agent over MCP, with results of a
// size that a model can take in. See docs/mcp.md.
//
// Each tool call is a Command of its own, within this process. So a call reads the
// settings afresh, its failure is its own, and an idle session holds no lock.
package mcpserver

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
)

// Config is what the command line lends a session.
type Config struct {
	Version string
	// Open begins a command, which may call fail from any goroutine.
	Open func(stderr io.Writer, fail func(error)) Command
	// Explain words an error for a person.
	Explain func(error) string
}

type session struct {
	Config
	// ended is closed when the client has gone.
	ended <-chan struct{}
	// loops follow the loops that calls have started.
	loops sync.WaitGroup
}

// Serve answers on standard input and output until the client goes, and then stops the loops that it started.
func Serve(ctx context.Context, config Config) error {
	// A client that dies closes the pipes, and the agents are still to be stopped in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, end := context.WithCancel(ctx)
	s := &session{Config: config, ended: ctx.Done()}
	defer s.loops.Wait()
	defer end()

	server := mcp.NewServer(&mcp.Implementation{Name: "agentloop", Version: config.Version}, &mcp.ServerOptions{Instructions: instructions})
	server.AddReceivingMiddleware(boundResults)
	s.addTools(server)
	if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("the MCP session broke: %w; standard input takes only an MCP client's messages", err)
	}
	return nil
}

// call is the command of one tool call.
type call struct {
	Command
	stop context.CancelCauseFunc
}

// open begins a call that stops with ctx, with the session, or when it fails. The caller closes it.
func (s *session) open(ctx context.Context, stderr io.Writer) (context.Context, call) {
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-s.ended:
			stop(errors.New("agentloop mcp is stopping"))
		case <-ctx.Done():
		}
	}()
	return ctx, call{s.Open(stderr, stop), stop}
}

func (c call) close() {
	c.Close()
	c.stop(nil)
}

// toolError words a command's failure as the command line would.
func (s *session) toolError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return errors.New(s.Explain(err))
}

// asTool makes a tool of a command that ends with its call.
func asTool[In, Out any](s *session, do func(call, context.Context, In) (Out, error)) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		ctx, c := s.open(ctx, os.Stderr)
		defer c.close()
		out, err := do(c, ctx, in)
		return nil, out, s.toolError(ctx, err)
	}
}

// asTextTool is asTool for a result that reads better as it is than inside JSON.
func asTextTool[In any](s *session, do func(call, context.Context, In) (string, error)) mcp.ToolHandlerFor[In, any] {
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
					text.Text = cut(text.Text, resultRoom/4)
				}
			}
		}
		return result, err
	}
}
