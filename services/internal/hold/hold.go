// Package hold says why a pool's tasks may not be handed out: somebody paused it, or its namespace is at a monthly cap.
package hold

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Holds are shared by all gateways and dispatchers. A nil one holds nothing.
type Holds struct {
	*pauses
	books   *books.Books
	tenants *tenancy.Directory
}

// Open creates the bucket of pauses if it is missing.
func Open(ctx context.Context, js jetstream.JetStream, replicas int, spent *books.Books, tenants *tenancy.Directory) (*Holds, error) {
	bucket, err := queue.Bucket(ctx, js, jetstream.KeyValueConfig{Bucket: "pauses", Replicas: replicas})
	return &Holds{pauses: &pauses{bucket: bucket}, books: spent, tenants: tenants}, err
}

// Why returns every reason that holds a pool back. With no pool's name, it returns those of any pool.
func (h *Holds) Why(ctx context.Context, pool eventlog.Pool) (reasons []string, err error) {
	if h == nil {
		return nil, nil
	}
	paused, err := h.recent(ctx, pool.Namespace)
	if err != nil {
		return nil, err
	}
	for _, pause := range paused {
		if pause.GetPool() == "" || pool.Name == "" || pause.GetPool() == pool.Name {
			reasons = append(reasons, describe(pause))
		}
	}
	capped, err := h.Capped(ctx, pool.Namespace, time.Now())
	if capped.Why != "" {
		reasons = append(reasons, capped.Why)
	}
	return reasons, err
}

// PausedFor returns how long a pool has been paused, which is 0 if it is not.
func (h *Holds) PausedFor(ctx context.Context, pool eventlog.Pool) (longest time.Duration, err error) {
	if h == nil {
		return 0, nil
	}
	paused, err := h.recent(ctx, pool.Namespace)
	for _, pause := range paused {
		if pause.GetPool() == "" || pause.GetPool() == pool.Name {
			longest = max(longest, time.Since(pause.GetTime().AsTime()))
		}
	}
	return longest, err
}

// Cap is zero unless a namespace has reached one.
type Cap struct {
	// Why stays the same for as long as the cap and the month do.
	Why   string
	Until time.Time
}

// Capped returns the monthly cap that a namespace is at.
func (h *Holds) Capped(ctx context.Context, name string, now time.Time) (Cap, error) {
	if h == nil {
		return Cap{}, nil
	}
	namespace := h.tenants.Namespace(name)
	if namespace == nil || namespace.Limits.MonthlyCostUSD == 0 && namespace.Limits.MonthlyTokens == 0 {
		return Cap{}, nil
	}
	tokens, cost, err := h.books.Total(ctx, name, now)
	var reached string
	switch most := namespace.Limits; {
	case most.MonthlyCostUSD > 0 && cost >= most.MonthlyCostUSD:
		reached = fmt.Sprintf("$%v (limits.monthly_cost_usd)", most.MonthlyCostUSD)
	case most.MonthlyTokens > 0 && tokens >= most.MonthlyTokens:
		reached = fmt.Sprintf("%d tokens (limits.monthly_tokens)", most.MonthlyTokens)
	default:
		return Cap{}, err
	}
	year, month, _ := now.UTC().Date()
	return Cap{Why: fmt.Sprintf("the namespace is at its cap for %s of %s", loop.Month(now), reached), Until: time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)}, nil
}
