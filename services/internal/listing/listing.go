// Package listing finds a namespace's loops, newest first. Its indexes are
// folded from the log and catch up before they answer, so a list holds every
// write that was acknowledged before it, and losing an index loses nothing.
package listing

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

// Index answers queries.
type Index interface {
	// Find returns up to query.Limit entries, in falling order of their keys.
	Find(ctx context.Context, query Query) ([]Entry, error)
}

// New returns an index in Redis that falls back on the log. With no client,
// it is kept in this process only.
func New(log *eventlog.Log, client redis.UniversalClient) Index {
	if client == nil {
		return &local{log: log}
	}
	return &fallback{first: &shared{log: log, client: client}, second: &local{log: log}, pause: redisPause}
}

// Query asks for a page.
type Query struct {
	Namespace string
	Filter
	// After is the key of the last entry of the page before, if any.
	After Key
	Limit int
}

// Filter selects the loops that match each part of it that is set.
type Filter struct {
	Statuses []eventsv1.Status
	Reasons  []eventsv1.Reason
	Pipeline string
	Labels   map[string]string
	// Since is the first moment of creation to match, and Until the first not to.
	Since, Until time.Time
}

// Matches reports whether the filter selects a loop.
func (f Filter) Matches(entry Entry) bool {
	for key, want := range f.Labels {
		if got, ok := entry.Labels[key]; !ok || got != want {
			return false
		}
	}
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, entry.Status)) &&
		(len(f.Reasons) == 0 || slices.Contains(f.Reasons, entry.Reason)) &&
		(f.Pipeline == "" || f.Pipeline == entry.Pipeline) &&
		!entry.Created.Before(f.Since) && (f.Until.IsZero() || entry.Created.Before(f.Until))
}

// bounds returns the lowest key that may match, and the lowest above those.
func (q Query) bounds() (from, below Key) {
	below = "~"
	if !q.Since.IsZero() {
		from = keyAt(q.Since)
	}
	if !q.Until.IsZero() {
		below = keyAt(q.Until)
	}
	if q.After != "" {
		below = min(below, q.After)
	}
	return from, below
}
