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
)

// commandAgent runs a program with the prompt on its standard input.
func (r *run) commandAgent(ctx context.Context, agent *eventsv1.CommandAgent, tree []*eventsv1.FileChange, work *eventsv1.Work) (err error) {
	prompt, err := r.prompt(ctx)
	if err != nil {
		return err
	}
	space, err := r.open(ctx, tree)
	if err != nil {
		return err
	}
	defer func() { release(space, err) }()

	command := r.command(space, r.argv(space.Dir(), agent))
	command.Stdin = strings.NewReader(prompt)
	r.tracePrompt(ctx, prompt)
	exit, err := sandbox.Run(ctx, command)
	r.readResult(space, work)
	if err != nil {
		return err
	}
	switch {
	case exit.TimedOut:
		work.Failure = loop.TimedOut(command.Timeout)
	case exit.StartError != "":
		work.Failure = "the agent could not start: " + exit.StartError
	case exit.Code == sandbox.ExitTryAgain && work.GetBlocked() == "":
		return errors.New("the agent exited with status 75" + lastWords(r.log))
	case exit.Code == 126 || exit.Code == 127:
		work.Failure = fmt.Sprintf("the agent could not start (exit status %d)%s; check its command", exit.Code, lastWords(r.log))
	case exit.Code != 0:
		work.Failure = fmt.Sprintf("the agent exited with status %d", exit.Code)
	}
	// Even a failed attempt's files are kept: the next attempt is shown them.
	work.Files, err = space.Changes(ctx, r.declared())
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
