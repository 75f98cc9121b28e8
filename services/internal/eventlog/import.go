package eventlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

var (
	// ErrOtherLoop says that another loop has the ID of one that is being imported.
	ErrOtherLoop = errors.New("another loop has its ID")
	// ErrWentFurther says that a loop is there already, but without some of the events that are being imported.
	ErrWentFurther = errors.New("it is here already, but without its later events, and is kept as it is")
)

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
		case !entry.state.Exists():
		case !entry.state.Created.Equal(state.Created):
			return nil, false, ErrOtherLoop
		case wentFurther(events, entry.events):
			return nil, false, ErrWentFurther
		default:
			return entry.state, false, nil
		}
	}
}

// wentFurther reports whether one copy of a loop did anything after it parted from another. Being restored or queued again is nothing.
func wentFurther(events, than []*eventsv1.Event) bool {
	shared := 0
	for shared < min(len(events), len(than)) && proto.Equal(events[shared], than[shared]) {
		shared++
	}
	return slices.ContainsFunc(events[shared:], func(event *eventsv1.Event) bool { return event.GetRestored() == nil && event.GetStepDue() == nil })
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
