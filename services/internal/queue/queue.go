// Package queue works through a JetStream consumer whose messages may take long, or have to wait.
package queue

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	// Lease is how long a dead process keeps a message from the others.
	Lease = 10 * time.Second
	// A pull ends this often, which is how a lost consumer is noticed.
	pullTime = 2 * time.Second
)

// A Handler returns how long its message is to wait for another try, or zero when it is done with.
type Handler func(ctx context.Context, message jetstream.Msg, about *jetstream.MsgMetadata) (again time.Duration)

// Stream returns a stream, which it creates if need be.
func Stream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return js.CreateStream(ctx, config)
	}
	return stream, err
}

// Bucket is Stream for a key-value bucket.
func Bucket(ctx context.Context, js jetstream.JetStream, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	bucket, err := js.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return js.CreateKeyValue(ctx, config)
	}
	return bucket, err
}

// Work handles up to atOnce messages at a time until ctx ends. It opens the consumer anew after any error.
func Work(ctx context.Context, name string, open func(context.Context) (jetstream.Consumer, error), atOnce int, handle Handler) {
	var running sync.WaitGroup
	defer running.Wait()
	slots, told := semaphore.NewWeighted(int64(atOnce)), ""
	for ctx.Err() == nil {
		consumer, err := open(ctx)
		for err == nil && slots.Acquire(ctx, 1) == nil {
			room := 1
			for slots.TryAcquire(1) {
				room++
			}
			pulling, cancel := context.WithTimeout(ctx, pullTime)
			var batch jetstream.MessageBatch
			if batch, err = consumer.Fetch(room, jetstream.FetchContext(pulling)); err == nil {
				for message := range batch.Messages() {
					room--
					running.Go(func() {
						defer slots.Release(1)
						deliver(ctx, message, handle)
					})
				}
				if err = batch.Error(); pulling.Err() != nil {
					err = nil
				}
			}
			cancel()
			if slots.Release(int64(room)); err == nil {
				told = ""
			}
		}
		if ctx.Err() == nil && err.Error() != told {
			told = err.Error()
			slog.ErrorContext(ctx, name+" cannot be read, and will be tried again", "error", err)
		}
		sleep.For(ctx, time.Second)
	}
}

// deliver ignores the errors of acknowledgements: a lost one only repeats a delivery.
func deliver(ctx context.Context, message jetstream.Msg, handle Handler) {
	about, err := message.Metadata()
	if err != nil {
		return
	}
	handling, handled := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for sleep.For(handling, Lease/4) {
			_ = message.InProgress()
		}
	})
	again := handle(ctx, message, about)
	handled()
	switch renewing.Wait(); {
	case again == 0:
		_ = message.Ack()
	case ctx.Err() != nil:
		_ = message.Nak()
	default:
		_ = message.NakWithDelay(again)
	}
}
