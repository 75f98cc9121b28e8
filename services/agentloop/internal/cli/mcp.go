package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/inplace"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/mcpserver"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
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

func (a *app) serveMCP(ctx context.Context) error {
	if progress.NewOutput(os.Stdin).Terminal {
		a.display.Say("This waits for an MCP client on standard input; `agentloop mcp --help` shows how to add it to one. Ctrl-D ends it.")
	}
	return mcpserver.Serve(ctx, mcpserver.Config{
		Version: version(),
		Open: func(stderr io.Writer, fail func(error)) mcpserver.Command {
			return toolCommand{&app{
				remote: a.remote, globals: a.globals, out: progress.Output{Writer: io.Discard},
				display: progress.NewDisplay(progress.Output{Writer: stderr}), fail: fail,
			}}
		},
		Explain: func(err error) string {
			_, message := explain(err)
			return message
		},
	})
}

// toolCommand is the mcpserver.Command of one tool call. Its standard output goes nowhere.
type toolCommand struct{ *app }

func asArguments(id string) []string {
	if id == "" {
		return nil
	}
	return []string{id}
}

func (c toolCommand) Find(ctx context.Context, id string) (*servicev1.Loop, error) {
	return c.find(ctx, asArguments(id))
}

func (c toolCommand) Newest(ctx context.Context, limit int) ([]*servicev1.Loop, error) {
	return c.list(ctx, &servicev1.ListLoopsRequest{}, selection{}, limit, false)
}

func (c toolCommand) Files(ctx context.Context, id, stage string) (*servicev1.GetFilesResponse, error) {
	return c.files(ctx, asArguments(id), stage)
}

func (c toolCommand) Logs(ctx context.Context, to io.Writer, id, stage string) error {
	// As for a terminal, so that colour codes are dropped.
	c.out = progress.Output{Writer: to, Terminal: true}
	return c.logs(ctx, asArguments(id), stage, false)
}

func (c toolCommand) Start(ctx context.Context, name, goal string, texts, paths map[string]string) (*servicev1.Loop, error) {
	var options runOptions
	for input, text := range texts {
		if strings.HasPrefix(text, "@") {
			text = "@" + text
		}
		options.inputs = append(options.inputs, input+"="+text)
	}
	for input, path := range paths {
		// Neither ~ nor @ means anything here.
		if !strings.HasPrefix(path, "/") && path != "" {
			path = "./" + path
		}
		options.inputs = append(options.inputs, input+"=@"+path)
	}
	return c.start(ctx, name, goal, options)
}

func (c toolCommand) Pipelines(ctx context.Context, visit func(string, *eventsv1.Pipeline)) error {
	names := builtin.Names()
	if c.onServer() {
		shared, err := c.sharedPipelines(ctx, "")
		if err != nil {
			return err
		}
		for _, each := range shared {
			names = append(names, each.GetName())
		}
	}
	for _, name := range names {
		file, err := c.loadPipeline(ctx, name)
		if err != nil {
			return err
		}
		visit(name, file.Spec())
	}
	return nil
}

func (c toolCommand) Search(ctx context.Context, query string, limit int32) (*servicev1.SearchCasesResponse, error) {
	if err := c.connectToSearch(ctx); err != nil {
		return nil, err
	}
	return c.engine.Gateway.SearchCases(ctx, &servicev1.SearchCasesRequest{Queries: []string{query}, Limit: limit})
}

func (c toolCommand) FindCase(ctx context.Context, name string) (string, error) {
	_, text, err := c.readCase(ctx, name)
	return text, err
}

func (c toolCommand) ReadCase(ctx context.Context, file string) (string, error) {
	read, err := c.cases().ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{File: file})
	return read.GetText(), err
}

func (c toolCommand) Enclosure() (*inplace.Enclosure, error) {
	if err := c.project(); err != nil {
		return nil, err
	}
	return inplace.Enclose(c.dir, string(c.store), c.settings.Sandbox), nil
}

func (c toolCommand) Judge(ctx context.Context, folder *inplace.Folder, spec *eventsv1.Gate, path string) (*eventsv1.Verdict, error) {
	return c.judge(ctx, folder, spec, path)
}

func (c toolCommand) Watch(ctx context.Context, id string, after uint64, visit func([]*eventsv1.Event, *servicev1.Loop) bool) error {
	return c.watch(ctx, id, after, visit)
}

func (c toolCommand) Resume(ctx context.Context, seen *servicev1.Loop) (*servicev1.Loop, error) {
	if _, err := c.startWorker(ctx); err != nil {
		return nil, err
	}
	// With SeenSeq, an escalation that comes meanwhile stays.
	response, err := c.engine.Gateway.Resume(ctx, &servicev1.ResumeRequest{Id: seen.GetId(), Pool: c.pool, By: person(), SeenSeq: seen.GetSeq()})
	return response.GetLoop(), err
}

func (c toolCommand) Cancel(ctx context.Context, id string) error {
	_, err := c.engine.Gateway.Cancel(ctx, &servicev1.CancelRequest{Id: id, By: person()})
	return err
}

func (c toolCommand) Attend(ctx context.Context, view *servicev1.Loop) error {
	return c.attend(ctx, view, view.GetSeq(), false)
}

// Line always names the loop, since the folder's latest may be another by then.
func (c toolCommand) Line(verb, id string) string {
	return "agentloop " + c.globals + verb + " " + progress.Quote(id)
}

func (c toolCommand) Blobs() *blob.Store               { return c.engine.Blobs }
func (c toolCommand) Claim(view *servicev1.Loop) error { return c.claim(view) }
func (c toolCommand) Record(view *servicev1.Loop)      { c.etapas.Update(view) }
func (c toolCommand) Say(text string)                  { c.display.Say(text) }
func (c toolCommand) Close()                           { c.close() }
