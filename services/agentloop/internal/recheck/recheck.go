// Package recheck judges a loop's stored work again. It writes nothing to the
// log, and starts no agent: a judge's score and a person's verdict stand as recorded.
package recheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/assignment"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Rechecker judges the stages of one loop, sharing runs between them.
type Rechecker struct {
	LoopID string
	Blobs  *blob.Store
	// State is the loop's Unchecked state.
	State *loop.State
	// Do does one task.
	Do func(context.Context, *servicev1.Task) *servicev1.ReportRequest
}

// Stages returns the stages whose work has been judged.
func (r *Rechecker) Stages() []*loop.Stage {
	var stages []*loop.Stage
	for i, stage := range r.State.Stages {
		if slices.Contains([]loop.StageStatus{loop.Passed, loop.Awaiting, loop.Failed}, stage.Status) {
			stages = append(stages, &r.State.Stages[i])
		}
	}
	return stages
}

// Judge returns fresh verdicts on a stage.
func (r *Rechecker) Judge(ctx context.Context, id string) ([]*eventsv1.Verdict, error) {
	for {
		stage := r.State.Stage(id)
		if stage.Work.GetFailure() != "" || stage.Work.GetBlocked() != "" {
			return stage.Verdicts, nil
		}
		verdicts, err := evidence.Judge(ctx, r.Blobs, r.State, stage)
		pending, notRun := errors.AsType[*evidence.NotRunError](err)
		if !notRun {
			recorded := slices.DeleteFunc(slices.Clone(stage.Verdicts), func(verdict *eventsv1.Verdict) bool { return verdict.GetGate() != loop.ApprovalGate })
			return append(verdicts, recorded...), err
		}
		if pending.Check == nil {
			return nil, fmt.Errorf("the judge of stage %s has given no score to check; run the pipeline again", id)
		}
		if err := r.run(ctx, id, pending.Check); err != nil {
			return nil, err
		}
	}
}

func (r *Rechecker) run(ctx context.Context, stage string, check *eventsv1.Check) error {
	task, err := assignment.Of(r.State, &loop.Step{Kind: loop.CheckTask, Stage: stage, Check: check})
	if err != nil {
		return err
	}
	task.LoopId = r.LoopID
	report := r.Do(ctx, task)
	if fault := report.GetFault(); fault != nil {
		return fmt.Errorf("the %s gate of stage %s could not run: %s", check.GetGate(), stage, fault.GetCause())
	}
	r.State = r.State.Checked(check.GetKey(), report.GetOutcome())
	return nil
}
