package eventlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// stepLease is how long a dead service keeps a step from the others.
	stepLease   = 2 * time.Second
	stepsAtOnce = 256
	// A consumer that has been silent for this long is checked, since a lost one is silent too.
	silence = 5 * time.Second
)

type handler func(context.Context, Wake) error

// consume handles the messages on prefix.<namespace>.<id> until ctx ends. Each
// namespace has a consumer of its own, so that none queues behind another's backlog.
func (l *Log) consume(ctx context.Context, name, prefix string, handle handler) error {
	return l.EachNamespace(ctx, func(ctx context.Context, namespace string) error {
		config := jetstream.ConsumerConfig{Durable: name + "_" + namespace, FilterSubject: prefix + "." + token(namespace) + ".*", AckWait: stepLease}
		defer l.stalled.Delete(config.Durable)
		return broker.Patiently(ctx, "read the consumer "+config.Durable, func() error {
			err := l.pull(ctx, config, handle)
			if err != nil && ctx.Err() == nil {
				err = fmt.Errorf("reading the consumer %s: %w", config.Durable, err)
				l.stalled.Store(config.Durable, err)
				return err
			}
			return nil
		})
	})
}

// Ready returns why this process cannot work on loops now, or nil.
func (l *Log) Ready() (err error) {
	if !l.js.Conn().IsConnected() {
		return broker.ErrUnreachable
	}
	l.stalled.Range(func(_, cause any) bool {
		err, _ = cause.(error)
		return false
	})
	return err
}

func (l *Log) pull(ctx context.Context, config jetstream.ConsumerConfig, handle handler) error {
	consumer, err := l.consumer(ctx, config)
	if err != nil {
		return err
	}
	// A longer pull expiry sometimes stalls delivery.
	messages, err := consumer.Messages(jetstream.PullMaxMessages(stepsAtOnce), jetstream.PullExpiry(time.Second),
		jetstream.WithMessagesErrOnMissingHeartbeat(false))
	if err != nil {
		return err
	}
	l.stalled.Delete(config.Durable)
	var running sync.WaitGroup
	defer running.Wait()
	// Draining hands what was fetched back at once, rather than after its lease.
	defer context.AfterFunc(ctx, messages.Drain)()
	defer messages.Stop()
	// Handlers are kept, since a new goroutine spends much of a short step growing its stack.
	idle := make(chan jetstream.Msg)
	defer close(idle)
	for handlers, noted := 0, time.Now(); ; {
		message, err := messages.Next(jetstream.NextMaxWait(silence))
		if errors.Is(err, nats.ErrTimeout) {
			if err = l.checkFlowing(ctx, config.Durable); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		// A busy consumer is never checked, but its position must be known if it is deleted.
		if time.Since(noted) > silence {
			noted = time.Now()
			go l.lookUp(ctx, config.Durable) //nolint:errcheck // an older position does too
		}
		select {
		case idle <- message:
			continue
		default:
		}
		if handlers < stepsAtOnce {
			handlers++
			running.Go(func() {
				for message := range idle {
					deliver(ctx, message, handle)
				}
			})
		}
		idle <- message
	}
}

// checkFlowing fails if a silent consumer has gone, or has messages that nobody pulls.
func (l *Log) checkFlowing(ctx context.Context, name string) error {
	consumer, err := l.lookUp(ctx, name)
	if err != nil {
		return err
	}
	if info := consumer.CachedInfo(); info.NumPending+uint64(info.NumAckPending) > 0 && info.NumWaiting == 0 {
		return jetstream.ErrNoHeartbeat
	}
	return nil
}

// deliver ignores the errors of acknowledgements: a lost one only repeats a delivery.
func deliver(ctx context.Context, message jetstream.Msg, handle handler) {
	wake, err := wakeOf(message)
	if err != nil {
		slog.WarnContext(ctx, "dropped a message that wakes no step", "subject", message.Subject(), "error", err)
		_ = message.Term()
		return
	}
	ctx = telemetry.WithLoop(telemetry.WithTraceparent(ctx, wake.Traceparent), wake.Namespace, wake.ID, wake.Traceparent)
	handled := make(chan struct{})
	renewal := time.AfterFunc(stepLease/4, func() {
		for {
			_ = message.InProgress()
			select {
			case <-handled:
				return
			case <-time.After(stepLease / 4):
			}
		}
	})
	err = handle(ctx, wake)
	renewal.Stop()
	close(handled)
	switch {
	case err == nil || errors.Is(err, loop.ErrStale):
		_ = message.Ack()
	case ctx.Err() != nil:
		_ = message.Nak()
	default:
		slog.WarnContext(ctx, "a step will be delivered again", "error", err)
	}
}
