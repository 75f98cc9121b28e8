// Package verifier is the service that judges delivered work. It runs no
// command itself: a gate that needs one gets it as a task for a worker, and is
// judged again when the outcome is in the log.
package verifier

import (
	"context"
	"errors"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Config is what a verifier needs.
type Config struct {
	Log   *eventlog.Log
	Blobs *blob.Buckets
}

// Run does every Verify and Split step until ctx ends.
func Run(ctx context.Context, config Config) error {
	return config.Log.Serve(ctx, loop.Verify, config.verify)
}

func (c Config) verify(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	input, err := outcome(ctx, c.Blobs.Store(ref.Namespace), state.ForItem(step.Stage, step.Item), step)
	if pending, ok := errors.AsType[*evidence.NotRunError](err); ok {
		return pending.Input(step.ID), nil
	}
	if errors.Is(err, gate.ErrNoOpinion) {
		return loop.Fault{Step: step.ID, Cause: err.Error(), Permanent: true}, nil
	}
	return input, err
}

func outcome(ctx context.Context, blobs *blob.Store, state *loop.State, step *loop.Step) (loop.Input, error) {
	stage := state.Stage(step.Stage)
	if step.Kind == loop.Split {
		list, err := evidence.List(ctx, blobs, state, stage)
		return loop.FanOut{Step: step.ID, List: list}, err
	}
	verdicts, err := evidence.Judge(ctx, blobs, state, stage)
	return loop.Judged{Step: step.ID, Digest: stage.Digest, Verdicts: verdicts}, err
}
