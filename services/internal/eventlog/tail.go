package eventlog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// tailLease is how long a dead reader keeps its batch from the others.
	tailLease = 5 * time.Second
	tailBatch = 500
)

// Tail hands each transition of a sampled loop to one of the processes that read it, at least once.
// No loop waits for it, however far it falls behind.
type Tail struct {
	log      *Log
	config   jetstream.ConsumerConfig
	consumer jetstream.Consumer
}

// OpenTail joins a tail, which starts at the log's end when it is first opened.
// A reader that is alone takes back at once what a killed one held.
func (l *Log) OpenTail(ctx context.Context, name string, alone bool) (*Tail, error) {
	t := &Tail{log: l, config: jetstream.ConsumerConfig{
		Durable: name, FilterSubject: "loops.>", DeliverPolicy: jetstream.DeliverNewPolicy,
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: tailLease, MaxAckPending: 20 * tailBatch,
	}}
	err := t.open(ctx)
	if err == nil && alone && t.consumer.CachedInfo().NumAckPending > 0 {
		_, err = l.stream.ResetConsumer(ctx, name)
	}
	return t, err
}

func (t *Tail) open(ctx context.Context) error {
	consumer, err := t.log.stream.Consumer(ctx, t.config.Durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = t.log.stream.CreateOrUpdateConsumer(ctx, t.config)
	}
	t.consumer = consumer
	return err
}

// Take gives handle a batch of what is new, and counts it as done if that returns nil.
// It reports whether more may be waiting.
func (t *Tail) Take(ctx context.Context, handle func([]Transition) error) (more bool, err error) {
	messages, err := t.fetch(ctx)
	if len(messages) == 0 {
		return false, err
	}
	done := make(chan struct{})
	defer close(done)
	go keep(messages, done)
	var transitions []Transition
	for _, message := range messages {
		about, err := message.Metadata()
		if err != nil || len(message.Data()) == 0 || !telemetry.RootOf(message.Headers().Get(telemetry.Header)).IsSampled() {
			continue
		}
		switch transition, err := t.log.transition(ctx, message.Subject(), about.Sequence.Stream, message.Data()); {
		case err == nil:
			transitions = append(transitions, transition)
		case broker.Passing(err) || ctx.Err() != nil:
			return false, err
		default:
			slog.WarnContext(ctx, "skipped a message that cannot be read", "subject", message.Subject(), "error", err)
		}
	}
	if err := handle(transitions); err != nil {
		return false, err
	}
	last := len(messages) - 1
	for _, message := range messages[:last] {
		_ = message.Ack() // a lost one only repeats a delivery
	}
	// Waiting for the last lets the process exit at once.
	ctx, cancel := context.WithTimeout(ctx, tailLease)
	defer cancel()
	return len(messages) == tailBatch, messages[last].DoubleAck(ctx)
}

func (t *Tail) fetch(ctx context.Context) (messages []jetstream.Msg, err error) {
	if t.consumer == nil {
		if err := t.open(ctx); err != nil {
			return nil, err
		}
	}
	batch, err := t.consumer.FetchNoWait(tailBatch)
	if err == nil {
		for message := range batch.Messages() {
			messages = append(messages, message)
		}
		err = batch.Error()
	}
	if err != nil {
		t.consumer = nil // it may have been deleted
	}
	return messages, err
}

// keep renews the lease on messages until done.
func keep(messages []jetstream.Msg, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(tailLease / 2):
			for _, message := range messages {
				_ = message.InProgress() // a lost one only repeats a delivery
			}
		}
	}
}

// EventsAt returns a loop's events from the first, at least through one of its transitions.
func (l *Log) EventsAt(ctx context.Context, ref Ref, position uint64) ([]*eventsv1.Event, error) {
	_, events, err := l.loadThrough(ctx, ref, position)
	return events, err
}
