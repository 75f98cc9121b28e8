// Package verifier is the service that judges delivered work. It runs no
// command itself: a gate that needs one gets it as a task for a worker, and is
// judged again when the outcome is in the log.
package verifier

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Config is what a verifier needs.
type Config struct {
	Log   *eventlog.Log
	Blobs *blob.Buckets
}

// Run does every Verify step until ctx ends.
func Run(ctx context.Context, config Config) error {
	return config.Log.Serve(ctx, loop.Verify, config.verify)
}

func (c Config) verify(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	stage, blobs := state.Stage(step.Stage), c.Blobs.Store(ref.Namespace)
	verdicts, err := judge(ctx, work{blobs: blobs, state: state, stage: stage})
	if pending, ok := errors.AsType[*evidence.NotRunError](err); ok {
		return loop.NeedsCheck{Step: step.ID, Check: pending.Check}, nil
	}
	if err != nil {
		return nil, err
	}
	masker, err := situation.Masker(ctx, blobs, state)
	mask(verdicts, masker)
	return loop.Judged{Step: step.ID, Digest: stage.Digest, Verdicts: verdicts}, err
}

// work is a stage's delivered work.
type work struct {
	blobs *blob.Store
	state *loop.State
	stage *loop.Stage
}

func (w work) shownTo(kind string) gate.Work {
	return evidence.Of(w.blobs, w.state, w.stage, kind)
}

// judge runs every gate, even after one has failed, so that the next attempt
// hears of all that is wrong.
func judge(ctx context.Context, judged work) ([]*eventsv1.Verdict, error) {
	values := render.ValuesOf(judged.state.Request.GetGoal(), judged.state.Request.GetInputs())
	var verdicts []*eventsv1.Verdict
	for _, rule := range stageRules {
		findings, err := rule.check(ctx, judged, values)
		if err != nil {
			return nil, err
		}
		if len(findings) > 0 {
			verdicts = append(verdicts, &eventsv1.Verdict{Gate: rule.name, Findings: findings[:min(len(findings), maxFindings)]})
		}
	}
	for _, spec := range judged.stage.Spec.GetGates() {
		built, err := gate.New(spec, values)
		if err != nil {
			return nil, fmt.Errorf("the %s gate: %w", spec.GetKind(), err)
		}
		verdict, err := built.Judge(ctx, judged.shownTo(spec.GetKind()))
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, nil
}
