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
func (r *Rechecker) Judge(ctx context.Context, id string) (verdicts []*eventsv1.Verdict, err error) {
	stage := r.State.Stage(id)
	if stage.Fan == nil {
		verdicts, r.State, err = r.judge(ctx, r.State, id)
	} else {
		verdicts, err = r.judgeItems(ctx, stage)
	}
	recorded := slices.DeleteFunc(slices.Clone(stage.Verdicts), func(verdict *eventsv1.Verdict) bool { return verdict.GetGate() != loop.ApprovalGate })
	return append(verdicts, recorded...), err
}

func (r *Rechecker) judgeItems(ctx context.Context, stage *loop.Stage) ([]*eventsv1.Verdict, error) {
	id, refused := stage.Spec.GetId(), map[int][]*eventsv1.Verdict{}
	for index, item := range stage.Fan.All() {
		verdicts, _, err := r.judge(ctx, r.State.ForItem(id, item.Item).Unchecked(), id)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(verdicts, func(verdict *eventsv1.Verdict) bool { return !verdict.GetPassed() }) {
			refused[index] = verdicts
		}
	}
	return []*eventsv1.Verdict{loop.SumUp(stage.Spec, stage.Fan.Len(), refused)}, nil
}

// judge also returns state with the runs that it made.
func (r *Rechecker) judge(ctx context.Context, state *loop.State, id string) ([]*eventsv1.Verdict, *loop.State, error) {
	for {
		stage := state.Stage(id)
		if stage.Work.GetFailure() != "" || stage.Work.GetBlocked() != "" {
			return stage.Verdicts, state, nil
		}
		verdicts, err := evidence.Judge(ctx, r.Blobs, state, stage)
		pending, notRun := errors.AsType[*evidence.NotRunError](err)
		if !notRun {
			return verdicts, state, err
		}
		if pending.Check == nil {
			return nil, state, fmt.Errorf("the judge of stage %s has given no score to check; run the pipeline again", id)
		}
		task, err := assignment.Of(ctx, r.Blobs, state, &loop.Step{Kind: loop.CheckTask, Stage: id, Item: stage.Item, Check: pending.Check})
		if err != nil {
			return nil, state, err
		}
		task.LoopId = r.LoopID
		report := r.Do(ctx, task)
		if fault := report.GetFault(); fault != nil {
			return nil, state, fmt.Errorf("the %s gate of stage %s could not run: %s", pending.Check.GetGate(), loop.Name(id, stage.Item), fault.GetCause())
		}
		state = state.Checked(pending.Check.GetKey(), report.GetOutcome())
	}
}
