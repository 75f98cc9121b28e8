package broker

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// maxPageBytes holds two of the largest messages, so a page that starts with a known one still makes progress.
const maxPageBytes = 8 << 20

// Page names at most Count messages of a stream, from a position on, and only those on Subject if it is set.
type Page struct {
	Stream, Subject string
	From            uint64
	Count           int
}

// ReadPage gives visit a page's messages, in order. It may stop short, but it succeeds
// without a message only if NATS says that there is none.
func ReadPage(ctx context.Context, js jetstream.JetStream, page Page, visit func(*jetstream.RawStreamMsg) error) error {
	ctx, cancel := context.WithTimeout(ctx, js.Options().DefaultTimeout)
	defer cancel()
	messages, err := jetstreamext.GetBatch(ctx, js, page.Stream, page.Count,
		jetstreamext.GetBatchSeq(page.From), jetstreamext.GetBatchSubject(page.Subject), jetstreamext.GetBatchMaxBytes(maxPageBytes))
	if err != nil {
		return err
	}
	answered := false
	for message, err := range messages {
		if errors.Is(err, jetstreamext.ErrNoMessages) {
			return nil
		}
		if answered = true; err == nil {
			err = visit(message)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case answered:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	default:
		// The library ends a read that got no answer as it ends a whole one.
		return fmt.Errorf("the stream %s: %w", page.Stream, nats.ErrTimeout)
	}
}
