package bucket

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	// A request that NATS lost in an election or a restart is never answered.
	// The wait for one doubles, so that a slow answer gets through too.
	firstTimeout = time.Second
	// patience is how long NATS may be away before the caller, who retries too, is told.
	patience = 8 * time.Second
	maxPause = 250 * time.Millisecond
)

// persist repeats a request until NATS answers it.
func persist(ctx context.Context, request func(context.Context) error) error {
	giveUp := time.Now().Add(patience)
	for timeout, pause := firstTimeout, 2*time.Millisecond; ; pause = min(2*pause, maxPause) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := request(attempt)
		if attempt.Err() != nil {
			timeout = min(2*timeout, patience/2)
		}
		cancel()
		if !broker.Passing(err) || time.Now().After(giveUp) {
			return err
		}
		if !sleep.For(ctx, pause/2+rand.N(pause/2)) { //nolint:gosec // jitter
			return ctx.Err()
		}
	}
}
