// Package toolbox holds the tools that the built-in agent may call: for files
// and commands in its workspace, and those of MCP servers.
package toolbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

// Box is one task's tools, until Close. It is not for concurrent use.
type Box struct {
	root *os.Root
	// shell returns a shell line as a sandboxed command.
	shell   func(line string) sandbox.Command
	tools   []tool
	closers []func()
	spilled int
	wrote   bool
}

type tool struct {
	model.Tool
	// run returns at most about limit bytes.
	run func(ctx context.Context, arguments map[string]any, limit int) (string, error)
}

// Outcome is what came of a call.
type Outcome struct {
	model.Result
	// Malformed says that the call named no tool, or gave it unusable arguments.
	Malformed bool
	// Blocked is the model's reason for giving up.
	Blocked string
}

// faultError is the infrastructure's failure, which the model cannot mend.
type faultError struct{ error }

type blockedError struct{ error }

// Open returns the built-in tools for the workspace at dir.
func Open(dir string, shell func(line string) sandbox.Command) (*Box, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	b := &Box{root: root, shell: shell}
	b.tools = []tool{
		define("read_file", "Read a text file, with line numbers. A long one comes in parts.", b.read),
		define("list_files", "List the files under a folder, at any depth.", b.list),
		define("search", "Find the lines that match a regular expression, in a file or under a folder.", b.search),
		define("edit_file", "Replace one exact passage of a file. Leave out the line numbers that read_file shows.", b.edit),
		define("write_file", "Create or replace a file, and any folders that it needs.", b.write),
		define("run_command", "Run a line in sh, from the top of the workspace, with no terminal. "+
			"Only files outlast it: no variables, and no background processes.", b.runCommand),
		define("report_blocked", "Stop and call a person, because the task cannot honestly be done.", reportBlocked),
	}
	return b, nil
}

// ForbidCommands takes away the tool that runs them.
func (b *Box) ForbidCommands() {
	b.tools = slices.DeleteFunc(b.tools, func(tool tool) bool { return tool.Name == "run_command" })
}

// Disconnect stops the MCP servers.
func (b *Box) Disconnect() {
	for _, stop := range b.closers {
		stop()
	}
	b.closers = nil
}

// Close disconnects, and lets go of the workspace.
func (b *Box) Close() {
	b.Disconnect()
	_ = b.root.Close()
}

// Tools describes the tools, always in the same order.
func (b *Box) Tools() []model.Tool {
	described := make([]model.Tool, len(b.tools))
	for i, tool := range b.tools {
		described[i] = tool.Tool
	}
	return described
}

// Wrote reports whether a file tool has changed anything outside .agentloop.
func (b *Box) Wrote() bool { return b.wrote }

func (b *Box) index(name string) int {
	return slices.IndexFunc(b.tools, func(tool tool) bool { return tool.Name == name })
}

// Call runs a tool, and cuts what it says to about limit bytes. The model's
// mistakes come back in the outcome; an error is ctx's or the infrastructure's.
func (b *Box) Call(ctx context.Context, call model.Call, limit int) (Outcome, error) {
	text, err := b.dispatch(ctx, call, limit)
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	if fault, ok := errors.AsType[faultError](err); ok {
		return Outcome{}, fault.error
	}
	if blocked, ok := errors.AsType[blockedError](err); ok {
		return Outcome{Result: model.Result{CallID: call.ID, Text: "A person will be called."}, Blocked: blocked.Error()}, nil
	}
	if err != nil {
		text = err.Error()
	}
	if strings.TrimSpace(text) == "" {
		text = "(nothing)"
	}
	_, malformed := errors.AsType[malformedError](err)
	return Outcome{Result: model.Result{CallID: call.ID, Text: strings.ToValidUTF8(text, "\uFFFD"), Failed: err != nil}, Malformed: malformed}, nil
}

func (b *Box) dispatch(ctx context.Context, call model.Call, limit int) (string, error) {
	i := b.index(call.Name)
	if i < 0 {
		var names []string
		for _, tool := range b.tools {
			names = append(names, tool.Name)
		}
		return "", malformedError{fmt.Errorf("unknown tool %q; the tools are %s", call.Name, strings.Join(names, ", "))}
	}
	arguments, err := parseArguments(call)
	if err != nil {
		return "", err
	}
	return b.tools[i].run(ctx, arguments, limit)
}

type blockedArguments struct {
	Reason string `json:"reason" jsonschema:"what stands in the way, and what a person could do about it"`
}

func reportBlocked(_ context.Context, in blockedArguments, _ int) (string, error) {
	if strings.TrimSpace(in.Reason) == "" {
		return "", errors.New("give the reason")
	}
	return "", blockedError{errors.New(strings.TrimSpace(in.Reason))}
}
