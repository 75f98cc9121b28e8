package eventlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// stepLease is how long a dead service keeps a step from the others.
	stepLease   = 2 * time.Second
	stepsAtOnce = 64
)

// Wake is a delivered message's call to act on a step.
type Wake struct {
	Ref
	Step, Woken uint64
	Traceparent string
	position    uint64
}

func wakeOf(message jetstream.Msg) (wake Wake, err error) {
	if wake.Ref, err = refOf(message.Subject()); err != nil {
		return wake, err
	}
	metadata, err := message.Metadata()
	if err != nil {
		return wake, err
	}
	wake.position, wake.Traceparent = metadata.Sequence.Stream, message.Headers().Get(telemetry.Header)
	_, err = fmt.Sscanf(message.Headers().Get(wakeHeader), wakeFormat, &wake.Step, &wake.Woken)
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
	return l.consume(ctx, next(kind), "loops."+next(kind)+".>", func(ctx context.Context, wake Wake) error {
		state, step, err := l.Woken(ctx, wake)
		if err != nil {
			return err
		}
		err = l.do(ctx, wake.Ref, state, step, job)
		if err == nil || errors.Is(err, loop.ErrStale) || ctx.Err() != nil {
			return err
		}
		_, err = l.Update(ctx, wake.Ref, loop.Fault{Step: step.ID, Cause: status.Convert(err).Message()})
		return err
	})
}

func (l *Log) do(ctx context.Context, ref Ref, state *loop.State, step *loop.Step, job Job) (err error) {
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
	_, err = l.Update(ctx, ref, input)
	return err
}

func (l *Log) consume(ctx context.Context, name, filter string, handle func(context.Context, Wake) error) error {
	consumer, err := l.consumer(ctx, jetstream.ConsumerConfig{Durable: name, FilterSubject: filter, AckWait: stepLease})
	if err != nil {
		return fmt.Errorf("opening the %s consumer: %w", name, err)
	}
	// A longer pull expiry sometimes stalls delivery.
	messages, err := consumer.Messages(jetstream.PullMaxMessages(stepsAtOnce), jetstream.PullExpiry(time.Second),
		jetstream.WithMessagesErrOnMissingHeartbeat(false))
	if err != nil {
		return err
	}
	// Draining hands what was fetched back at once, rather than after its lease.
	defer context.AfterFunc(ctx, messages.Drain)()
	defer messages.Stop()
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, stepsAtOnce)
	for {
		message, err := messages.Next()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("reading the %s consumer: %w", name, err)
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			deliver(ctx, message, handle)
		})
	}
}

// deliver ignores the errors of acknowledgements: a lost one only repeats a delivery.
func deliver(ctx context.Context, message jetstream.Msg, handle func(context.Context, Wake) error) {
	wake, err := wakeOf(message)
	if err != nil {
		slog.WarnContext(ctx, "dropped a message that wakes no step", "subject", message.Subject(), "error", err)
		_ = message.Term()
		return
	}
	done := make(chan error, 1)
	go func() { done <- handle(telemetry.WithTraceparent(ctx, wake.Traceparent), wake) }()
	renew := time.NewTicker(stepLease / 4)
	defer renew.Stop()
	for {
		select {
		case <-renew.C:
			_ = message.InProgress()
			continue
		case err = <-done:
		}
		switch {
		case err == nil || errors.Is(err, loop.ErrStale):
			_ = message.Ack()
		case ctx.Err() != nil:
			_ = message.Nak()
		default:
			slog.WarnContext(ctx, "a step will be delivered again", "loop", wake.ID, "error", err)
		}
		return
	}
}

// consumer looks before it creates, since creating costs synced writes.
func (l *Log) consumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	consumer, err := l.stream.Consumer(ctx, config.Durable)
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return consumer, err
	}
	config.AckPolicy, config.HeadersOnly = jetstream.AckExplicitPolicy, true
	return l.stream.CreateOrUpdateConsumer(ctx, config)
}
