package meter

import (
	"context"
	"errors"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// ErrTimedOut is the cause of a context that WithTimeout ended.
var ErrTimedOut = errors.New("the stage's time is up")

// WithTimeout is context.WithTimeout on a clock that stops during cool-downs.
func (m *Meter) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	started, waitedBefore := time.Now(), m.waited.Load()
	go func() {
		for {
			left := timeout + time.Duration(m.waited.Load()-waitedBefore) - time.Since(started)
			if left <= 0 {
				cancel(ErrTimedOut)
			}
			if !sleep.For(ctx, left) {
				return
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
