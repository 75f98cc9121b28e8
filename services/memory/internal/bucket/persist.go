package bucket

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A request that NATS lost in an election or a restart is never answered.
	// The wait for one doubles, so that a slow answer gets through too.
	firstTimeout = time.Second
	// patience is how long NATS may be away before the caller is told.
	patience = 30 * time.Second
	maxPause = 250 * time.Millisecond
)

// persist repeats a request until NATS answers it.
func persist(ctx context.Context, request func(context.Context) error) error {
	giveUp := time.Now().Add(patience)
	for timeout, pause := firstTimeout, 2*time.Millisecond; ; pause = min(2*pause, maxPause) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := request(attempt)
		if attempt.Err() != nil {
			timeout = min(2*timeout, patience/4)
		}
		cancel()
		if err == nil || isFinal(err) || time.Now().After(giveUp) {
			return err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)): //nolint:gosec // jitter
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// isFinal reports whether asking again would get the same answer.
func isFinal(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode != errClusterUnavailable && refusal.ErrorCode != errStreamOffline
	}
	return errors.Is(err, nats.ErrConnectionClosed) || errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, jetstream.ErrInvalidStreamName)
}

// nats.go has no names for these.
const (
	errClusterUnavailable jetstream.ErrorCode = 10008
	errStreamOffline      jetstream.ErrorCode = 10118
	// errWriteInFlight is a replicated stream's answer to a racing compare-and-set.
	errWriteInFlight jetstream.ErrorCode = 10164
)
