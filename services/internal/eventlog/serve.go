package eventlog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// Wake is a delivered message's call to act on a step.
type Wake struct {
	Ref
	Step, Woken uint64
	Traceparent string
	position    uint64
}

func wakeOf(message jetstream.Msg) (Wake, error) {
	metadata, err := message.Metadata()
	if err != nil {
		return Wake{}, err
	}
	return wakeAt(metadata.Sequence.Stream, message.Subject(), message.Headers())
}

func wakeAt(position uint64, subject string, header nats.Header) (wake Wake, err error) {
	if wake.Ref, err = refOf(subject); err != nil {
		return wake, err
	}
	wake.position, wake.Traceparent = position, header.Get(telemetry.Header)
	// These wake no step, and are read by ServeSettled.
	if next := standing(subject); next == nextPerson || next == nextEnded {
		return wake, nil
	}
	_, err = fmt.Sscanf(header.Get(wakeHeader), wakeFormat, &wake.Step, &wake.Woken)
	return wake, err
}

// Woken returns the loop and the step that a wake calls for, or loop.ErrStale.
func (l *Log) Woken(ctx context.Context, wake Wake) (*loop.State, *loop.Step, error) {
	state, _, err := l.loadThrough(ctx, wake.Ref, wake.position)
	if err != nil {
		return nil, nil, err
	}
	step := state.Step(wake.Step)
	if step == nil || step.Woken != wake.Woken {
		return nil, nil, loop.ErrStale
	}
	return state, step, nil
}

// A Job is a service's one job: to work out the outcome of an open step. It may
// be run again for the same step. An error is a fault of the infrastructure.
type Job func(ctx context.Context, ref Ref, state *loop.State, step *loop.Step) (loop.Input, error)

// Serve does job for every step of a kind, until ctx ends. Any number of
// processes may serve one kind.
func (l *Log) Serve(ctx context.Context, kind loop.StepKind, job Job) error {
	return l.consume(ctx, next(kind), "loops."+next(kind)+"."+noPool, func(ctx context.Context, wake Wake) error {
		began := time.Now()
		state, step, err := l.Woken(ctx, wake)
		if err != nil {
			return err
		}
		err = l.do(ctx, wake.Ref, state, step, job, began)
		// An outage of NATS or of another service is waited out, however long it lasts.
		if err == nil || errors.Is(err, loop.ErrStale) || ctx.Err() != nil || broker.Passing(err) || status.Code(err) == codes.Unavailable {
			return err
		}
		_, err = l.Update(ctx, wake.Ref, loop.Timed{Input: loop.Fault{Step: step.ID, Cause: status.Convert(err).Message()}, Began: began})
		return err
	})
}

func (l *Log) do(ctx context.Context, ref Ref, state *loop.State, step *loop.Step, job Job, began time.Time) (err error) {
	// One loop's poison must not stop the others.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	input, err := job(ctx, ref, state, step)
	if err != nil {
		return err
	}
	_, err = l.Update(ctx, ref, loop.Timed{Input: input, Began: began})
	return err
}
