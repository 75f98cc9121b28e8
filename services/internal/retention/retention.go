// Package retention removes finished loops, and the artifacts that no loop names, once they are old enough.
package retention

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// Policy is what to sweep, and when. Any number of processes may hold to it at once.
type Policy struct {
	Log   *eventlog.Log
	Blobs *blob.Buckets
	// Age is how long a finished loop is kept. Zero means for ever.
	Age       time.Duration
	PoolAlive func(eventlog.Pool) bool
}

// slack lets a loop outstay its age, since a trim costs lists their index.
func (p Policy) slack() time.Duration {
	return min(p.Age/10, 24*time.Hour)
}

// Run sweeps until ctx ends.
func (p Policy) Run(ctx context.Context) {
	for p.Age > 0 && sleep.For(ctx, min(p.slack(), 10*time.Minute)) {
		p.Sweep(ctx)
	}
}

// Sweep costs two requests if nothing is due. What it fails to remove waits for the next one.
func (p Policy) Sweep(ctx context.Context) {
	if p.Age == 0 {
		return
	}
	cutoff, artifacts := time.Now().Add(-p.Age), 0
	trimmed, err := p.Log.Trim(ctx, eventlog.Expiry{Cutoff: cutoff, Slack: p.slack(), PoolAlive: p.PoolAlive})
	if err == nil && trimmed {
		artifacts, err = p.Blobs.Sweep(ctx, cutoff, p.Log.References)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		slog.WarnContext(ctx, "expired loops could not be removed", "error", err)
	case trimmed:
		slog.DebugContext(ctx, "removed what had expired", "before", cutoff, "artifacts", artifacts)
	}
}
