package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// prompted opens a workspace, and a command there that lacks only Argv and has the prompt on its standard input.
func (r agentRun) prompted(ctx context.Context) (*workspace.Workspace, sandbox.Command, error) {
	prompt, err := r.prompt(ctx)
	if err != nil {
		return nil, sandbox.Command{}, err
	}
	space, err := r.open(ctx, r.tree)
	if err != nil {
		return nil, sandbox.Command{}, err
	}
	command := r.command(space, nil)
	command.Stdin = strings.NewReader(prompt)
	r.tracePrompt(ctx, prompt)
	return space, command, nil
}

func (r agentRun) RunProgram(ctx context.Context, program *eventsv1.CommandAgent) (err error) {
	space, command, err := r.prompted(ctx)
	if err != nil {
		return err
	}
	defer func() { release(space, err) }()

	command.Argv = r.argv(space.Dir(), program)
	exit, err := sandbox.Run(ctx, command)
	r.countOwnUsage(r.readResult(space, r.work))
	if err != nil {
		return err
	}
	switch {
	case exit.TimedOut:
		r.work.Failure = loop.TimedOut(command.Timeout)
	case exit.StartError != "":
		r.work.Failure = "the agent could not start: " + exit.StartError
	case exit.Code == sandbox.ExitTryAgain && r.work.GetBlocked() == "":
		return errors.New("the agent exited with status 75" + lastWords(r.log))
	case exit.Code == 126 || exit.Code == 127:
		r.work.Failure = fmt.Sprintf("the agent could not start (exit status %d)%s; check its command", exit.Code, lastWords(r.log))
	case exit.Code != 0:
		r.work.Failure = fmt.Sprintf("the agent exited with status %d", exit.Code)
	}
	// Even a failed attempt's files are kept: the next attempt is shown them.
	r.work.Files, err = space.Changes(ctx, r.declared())
	return err
}

func (r *run) argv(dir string, program *eventsv1.CommandAgent) []string {
	argv := slices.Clone(program.GetArgv())
	if len(argv) == 0 {
		return r.shell(dir, program.GetShell())
	}
	argv[0] = r.locate(dir, argv[0])
	return argv
}
