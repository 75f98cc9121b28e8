package eventlog

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

// consumer looks before it creates, since creating costs synced writes.
func (l *Log) consumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	consumer, err := l.lookUp(ctx, config.Durable)
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return consumer, err
	}
	config.AckPolicy, config.HeadersOnly = jetstream.AckExplicitPolicy, true
	if err := l.skipDone(ctx, &config); err != nil {
		return nil, err
	}
	if consumer, err = l.stream.CreateConsumer(ctx, config); err == nil {
		return consumer, nil
	}
	// Another process may have been first, with another position.
	if theirs, missing := l.lookUp(ctx, config.Durable); missing == nil || errors.Is(err, jetstream.ErrConsumerExists) {
		return theirs, missing
	}
	return nil, err
}

// lookUp also notes the position through which a consumer's work is done.
func (l *Log) lookUp(ctx context.Context, name string) (jetstream.Consumer, error) {
	consumer, err := broker.Ask(ctx, l.js.Options().DefaultTimeout, func(ctx context.Context) (jetstream.Consumer, error) {
		return l.stream.Consumer(ctx, name)
	})
	if err == nil && consumer.CachedInfo().AckFloor.Stream > 0 {
		l.done.Store(name, consumer.CachedInfo().AckFloor.Stream)
	}
	return consumer, err
}

// skipDone starts a deleted consumer where it had got to. From the log's start
// it would lose nothing, but new work would wait until it had read every old loop.
func (l *Log) skipDone(ctx context.Context, config *jetstream.ConsumerConfig) error {
	noted, _ := l.done.Load(config.Durable)
	done, known := noted.(uint64)
	if !known {
		return nil
	}
	stream, err := l.js.Stream(ctx, StreamName)
	if err != nil {
		return err
	}
	// The position means nothing in a log that was made anew or wound back.
	if now := stream.CachedInfo(); now.Created.Equal(l.stream.CachedInfo().Created) && now.State.LastSeq >= done {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, done+1
	}
	return nil
}
