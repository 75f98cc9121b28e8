package eventlog

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// maxDoubts bounds what a loop remembers through an outage.
const maxDoubts = 8

// Appended is a transition that this process wrote.
type Appended struct {
	Ref           Ref
	Before, After *loop.State
	// History is all the loop's events, through the transition's. Event N is History[N-1].
	History []*eventsv1.Event
}

// Events returns the transition's own.
func (a Appended) Events() []*eventsv1.Event {
	return a.History[a.Before.Seq:]
}

// An Observer hears of a transition in the one process that wrote it, once. The
// loop is locked meanwhile, so it must be quick and may not call the Log.
type Observer func(context.Context, Appended)

// Observe adds an observer. Call it before the Log is used.
func (l *Log) Observe(observer Observer) {
	l.observers = append(l.observers, observer)
}

// doubt is a write that failed for its writer, and may have landed all the same.
type doubt struct {
	before   *loop.State
	decision loop.Decision
}

// commit appends a decision made on entry's state, and moves entry on.
func (l *Log) commit(ctx context.Context, ref Ref, entry *cached, decision loop.Decision) error {
	before := entry.state
	head, err := l.append(ctx, ref, entry.head, decision, time.Since(entry.raced) < quarantine)
	if err != nil {
		entry.doubts = append(entry.doubts[max(0, len(entry.doubts)-maxDoubts+1):], doubt{before, decision})
		return err
	}
	entry.advance(head, append(entry.events, decision.Events...), decision.State)
	entry.doubts = nil
	l.cache.retire(ref, entry)
	l.tell(ctx, ref, entry, before, decision.State)
	return nil
}

// settleDoubts is for an entry that has just read on, and so shows whose write came next.
func (l *Log) settleDoubts(ctx context.Context, ref Ref, entry *cached) {
	for _, tried := range entry.doubts {
		if entry.holds(tried.decision) {
			l.tell(ctx, ref, entry, tried.before, tried.decision.State)
			break
		}
	}
	entry.doubts = nil
}

// holds reports whether a decision has landed. An event's time, to the nanosecond, tells it from another writer's.
func (k *known) holds(decision loop.Decision) bool {
	first := decision.Events[0]
	return decision.State.Seq <= k.state.Seq && proto.Equal(k.events[first.GetSeq()-1], first)
}

func (l *Log) tell(ctx context.Context, ref Ref, entry *cached, before, after *loop.State) {
	for _, observer := range l.observers {
		observer(ctx, Appended{Ref: ref, Before: before, After: after, History: slices.Clip(entry.events[:after.Seq])})
	}
}
