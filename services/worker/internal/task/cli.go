package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/worker/internal/meter"
	"github.com/agentloop-dev/agentloop/services/worker/internal/preset"
)

// cliAgent runs a coding agent's own program, with the prompt on its standard input.
func (r *run) cliAgent(ctx context.Context, agent *eventsv1.CliAgent, tree []*eventsv1.FileChange, work *eventsv1.Work) (err error) {
	prompt, err := r.prompt(ctx)
	if err != nil {
		return err
	}
	space, err := r.open(ctx, tree)
	if err != nil {
		return err
	}
	defer func() { release(space, err) }()

	command := r.command(space, nil)
	command.Stdin = strings.NewReader(prompt)
	r.tracePrompt(ctx, prompt)
	var result preset.Result
	err = r.meter.Once(ctx, agent.GetPreset(), func(ctx context.Context) (_ *eventsv1.Usage, err error) {
		result, err = preset.Run(ctx, preset.Job{Agent: agent, Command: command, TempDir: space.TempDir(), Secrets: r.secrets})
		return result.Usage, err
	})
	r.secrets = append(r.secrets, result.Secrets...)
	r.masker = secret.New(r.secrets...)
	r.readResult(space, work)
	// An agent that has called for a person would only do so again.
	if _, outage := errors.AsType[*meter.Outage](err); err != nil && (!outage || work.GetBlocked() == "") {
		return err
	}
	work.Summary, work.Failure = cmp.Or(work.GetSummary(), result.Summary), result.Failure
	work.Files, err = space.Changes(ctx, r.declared())
	work.Files = slices.DeleteFunc(work.GetFiles(), r.leftOut)
	return err
}

// leftOut reports, and notes in the log, a change to a CLI's own files that the stage did not ask for.
func (r *run) leftOut(change *eventsv1.FileChange) bool {
	name := change.GetPath()
	asked := slices.ContainsFunc(r.declared(), func(declared string) bool { return loop.Within(name, path.Clean(declared)) })
	if asked || !preset.IsOwn(name) {
		return false
	}
	fmt.Fprintf(r.log, "agentloop: %s is a coding CLI's own file, and is left out of the change; to keep it, list it under the stage's outputs\n", name)
	return true
}
