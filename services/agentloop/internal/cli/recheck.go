package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/recheck"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

type stageVerdictJSON struct {
	Stage string `json:"stage"`
	etapas.Verdict
}

func (a *app) recheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recheck [ID]",
		Short: "Run a loop's gates again over its stored work, with no agent",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.recheck(command.Context(), args)
		},
	}
}

func (a *app) recheck(ctx context.Context, args []string) error {
	checker, err := a.rechecker(ctx, args)
	if err != nil {
		return err
	}
	all, code := []stageVerdictJSON{}, 0
	for _, stage := range checker.Stages() {
		id := stage.Spec.GetId()
		verdicts, err := checker.Judge(ctx, id)
		if err != nil {
			return unreachable(err)
		}
		for _, verdict := range verdicts {
			all = append(all, stageVerdictJSON{id, etapas.VerdictOf(verdict)})
		}
		if !a.json {
			a.out.Verdicts(id+": ", verdicts...)
		}
		if slices.ContainsFunc(verdicts, func(verdict *eventsv1.Verdict) bool { return !verdict.GetPassed() }) {
			code = exitFailed
		} else if stage.Status == loop.Awaiting && code == 0 {
			code = exitNeedsPerson
		}
	}
	if judged, total := len(checker.Stages()), len(checker.State.Stages); judged < total {
		a.display.Warn(fmt.Sprintf("only %d of the %d stages have work to check", judged, total))
	}
	if a.json {
		err = a.printJSON(all)
	}
	if err == nil && code != 0 {
		return &exitError{code: code}
	}
	return err
}

func (a *app) rechecker(ctx context.Context, args []string) (*recheck.Rechecker, error) {
	view, state, err := a.replay(ctx, args)
	if err != nil {
		return nil, err
	}
	checker := &recheck.Rechecker{LoopID: view.GetId(), Blobs: a.engine.Blobs, State: state.Unchecked()}
	if len(checker.Stages()) == 0 {
		return nil, fmt.Errorf("no work of loop %s has been judged yet; see `%s`", view.GetId(), a.command("status", view.GetId()))
	}
	alone, err := a.alone()
	if err != nil {
		return nil, err
	}
	checker.Do = alone.Do
	return checker, nil
}
