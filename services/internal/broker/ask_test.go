package broker

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAskOutlastsAnElectionAndASlowAnswer(t *testing.T) {
	const timeout, never = 5 * time.Second, time.Hour
	for name, c := range map[string]struct {
		// delays are how long each request in turn takes. Later ones are swallowed.
		delays []time.Duration
		want   int32
		took   time.Duration
	}{
		"at once":   {[]time.Duration{0}, 1, 0},
		"swallowed": {[]time.Duration{never, never, 0}, 3, 2 * askAgain},
		"slow":      {[]time.Duration{3500 * time.Millisecond}, 1, 3500 * time.Millisecond},
		"no answer": {nil, 0, timeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked atomic.Int32
				began := time.Now()
				got, err := Ask(t.Context(), timeout, func(ctx context.Context) (int32, error) {
					turn, delay := asked.Add(1), never
					if int(turn) <= len(c.delays) {
						delay = c.delays[turn-1]
					}
					select {
					case <-time.After(delay):
						return turn, nil
					case <-ctx.Done():
						return 0, ctx.Err()
					}
				})
				if got != c.want || time.Since(began) != c.took || errors.Is(err, context.DeadlineExceeded) != (c.want == 0) {
					t.Errorf("got answer %d after %s: %v", got, time.Since(began), err)
				}
				time.Sleep(askAgain)
			})
		})
	}
}
