package eventlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// ErrOtherLoop says that another loop has the ID of one that is being imported.
var ErrOtherLoop = errors.New("another loop has its ID")

// Import writes a whole loop in one transition, which also wakes its open steps.
// state is the loop after events. A loop that is there already is left as it is.
func (l *Log) Import(ctx context.Context, ref Ref, events []*eventsv1.Event, state *loop.State, home loop.Restore) (now *loop.State, added bool, err error) {
	decision, err := loop.Decide(state, home, time.Now())
	if err != nil {
		return nil, false, err
	}
	decision.Events = slices.Concat(events, decision.Events)
	entry := l.cache.entry(ref)
	entry.turn <- struct{}{}
	defer func() { <-entry.turn }()
	for giveUp := time.Now().Add(contention); ; {
		if !entry.state.Exists() {
			head, err := l.append(ctx, ref, entry.head, decision, false)
			if err == nil {
				entry.advance(head, decision.Events, decision.State)
				l.cache.retire(ref, entry)
				return decision.State, true, nil
			}
			if !retryable(err) || time.Now().After(giveUp) {
				return nil, false, fmt.Errorf("appending to the event log: %w", err)
			}
		}
		switch err := l.catchUp(ctx, ref, entry, latest); {
		case err != nil:
			return nil, false, err
		case entry.state.Exists() && entry.state.Created.Equal(state.Created):
			return entry.state, false, nil
		case entry.state.Exists():
			return nil, false, ErrOtherLoop
		}
	}
}

// ImportUses adds counts of cases to a namespace's, unless it has some from that origin.
func (l *Log) ImportUses(ctx context.Context, namespace, origin string, uses map[string]*eventsv1.CaseUse) error {
	if origin == l.Origin(namespace) {
		return nil
	}
	for giveUp := time.Now().Add(contention); ; {
		err := l.redeclare(ctx, namespace, func(tally *eventsv1.Tally) {
			if !slices.Contains(tally.GetRestored(), origin) {
				// They are older than whatever the namespace has counted.
				tally.Restored, tally.Uses = append(tally.Restored, origin), loop.AddUses(uses, tally.GetUses())
			}
		})
		if err == nil || !retryable(err) || time.Now().After(giveUp) {
			return err
		}
	}
}

// Origin names a namespace of this log.
func (l *Log) Origin(namespace string) string {
	return l.Identity() + "/" + namespace
}
