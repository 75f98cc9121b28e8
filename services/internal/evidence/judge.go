package evidence

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// NotRunError stops a gate at a run or a question that no worker has seen to yet.
type NotRunError struct {
	Check    *eventsv1.Check
	Question *eventsv1.Question
}

func (e *NotRunError) Error() string {
	return "waiting for a worker: " + e.Check.GetPurpose() + e.Question.GetPurpose()
}

// Input returns the outcome of a step that asks for what is missing.
func (e *NotRunError) Input(step uint64) loop.Input {
	if e.Question != nil {
		return loop.Ask{Step: step, Question: e.Question}
	}
	return loop.NeedsCheck{Step: step, Check: e.Check}
}

// Judge returns the verdicts on a stage's work from every gate but a person's.
// It goes on after a failure, so that the next attempt hears of all that is wrong.
func Judge(ctx context.Context, blobs *blob.Store, state *loop.State, stage *loop.Stage) ([]*eventsv1.Verdict, error) {
	judged := work{blobs: blobs, state: state, stage: stage}
	values := situation.Values(state, stage)
	var verdicts []*eventsv1.Verdict
	for _, rule := range stageRules {
		judged.gate = rule.name
		findings, err := rule.check(ctx, judged, values)
		if err != nil {
			return nil, err
		}
		if len(findings) > 0 {
			verdicts = append(verdicts, &eventsv1.Verdict{Gate: rule.name, Findings: findings[:min(len(findings), maxFindings)]})
		}
	}
	guarded, err := guardVerdicts(ctx, judged)
	if err != nil {
		return nil, err
	}
	verdicts = append(verdicts, guarded...)
	for _, spec := range stage.Spec.GetGates() {
		if judged.gate = spec.GetKind(); judged.gate == loop.ApprovalGate {
			continue
		}
		built, err := gate.New(spec, values)
		if err != nil && stage.Item > 0 {
			unfit := &eventsv1.Finding{Message: "the item does not fit the gate: " + err.Error()}
			verdicts = append(verdicts, &eventsv1.Verdict{Gate: spec.GetKind(), Findings: []*eventsv1.Finding{unfit}})
			continue
		} else if err != nil {
			return nil, fmt.Errorf("the %s gate: %w", spec.GetKind(), err)
		}
		judged.pool = gate.PoolOf(spec)
		verdict, err := built.Judge(ctx, judged)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
	}
	masker, err := situation.Masker(ctx, blobs, state)
	mask(verdicts, masker)
	return verdicts, err
}
