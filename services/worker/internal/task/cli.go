package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

func (r agentRun) RunCLI(ctx context.Context, agent *eventsv1.CliAgent) (err error) {
	space, command, err := r.prompted(ctx)
	if err != nil {
		return err
	}
	defer func() { release(space, err) }()

	var result codingcli.Result
	err = r.meter.Once(ctx, agent.GetPreset(), func(ctx context.Context) (_ *eventsv1.Usage, err error) {
		result, err = codingcli.Run(ctx, codingcli.Job{Agent: agent, Command: command, TempDir: space.TempDir(), Secrets: r.secrets})
		return result.Usage, err
	})
	r.secrets = append(r.secrets, result.Secrets...)
	r.masker = secret.New(r.secrets...)
	r.readResult(space, r.work)
	// An agent that has called for a person would only do so again.
	if _, isOutage := errors.AsType[*outage.Error](err); err != nil && (!isOutage || r.work.GetBlocked() == "") {
		return err
	}
	r.work.Summary, r.work.Failure = cmp.Or(r.work.GetSummary(), result.Summary), result.Failure
	r.work.Files, err = space.Changes(ctx, r.declared())
	r.work.Files = slices.DeleteFunc(r.work.GetFiles(), r.leftOut)
	return err
}

// leftOut reports, and notes in the log, a change to a CLI's own files that the stage did not ask for.
func (r *run) leftOut(change *eventsv1.FileChange) bool {
	name := change.GetPath()
	asked := slices.ContainsFunc(r.declared(), func(declared string) bool { return loop.Within(name, path.Clean(declared)) })
	if asked || !codingcli.IsOwn(name) {
		return false
	}
	fmt.Fprintf(r.log, "agentloop: %s is a coding CLI's own file, and is left out of the change; to keep it, list it under the stage's outputs\n", name)
	return true
}
