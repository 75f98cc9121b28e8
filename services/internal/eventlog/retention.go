package eventlog

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// Retention removes finished loops, and the artifacts that no loop names, once they are
// old enough. Any number of processes may hold to it at once.
type Retention struct {
	Log   *Log
	Blobs *blob.Buckets
	// Age is how long a finished loop is kept. Zero means for ever.
	Age       time.Duration
	PoolAlive func(Pool) bool
}

// slack lets a loop outstay its age, since a trim costs lists their index.
func (r Retention) slack() time.Duration {
	return min(r.Age/10, 24*time.Hour)
}

// Run sweeps until ctx ends.
func (r Retention) Run(ctx context.Context) {
	for r.Age > 0 && sleep.For(ctx, min(r.slack(), 10*time.Minute)) {
		r.Sweep(ctx)
	}
}

// Sweep costs two requests if nothing is due. What it fails to remove waits for the next one.
func (r Retention) Sweep(ctx context.Context) {
	if r.Age == 0 {
		return
	}
	cutoff, artifacts := time.Now().Add(-r.Age), 0
	trimmed, err := r.Log.Trim(ctx, Expiry{Cutoff: cutoff, Slack: r.slack(), PoolAlive: r.PoolAlive})
	if err == nil && trimmed {
		artifacts, err = r.Blobs.Sweep(ctx, cutoff, r.Log.References)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		slog.WarnContext(ctx, "expired loops could not be removed", "error", err)
	case trimmed:
		slog.DebugContext(ctx, "removed what had expired", "before", cutoff, "artifacts", artifacts)
	}
}
