package eventlog

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// ErrTrimmed says that retention removed part of the log while it was being read.
var ErrTrimmed = errors.New("retention trimmed the log meanwhile")

// Export gives visit the events of each of a namespace's loops, as they were at
// one moment. It returns the counts of cases that those loops will not report when they are imported.
func (l *Log) Export(ctx context.Context, namespace string, visit func(id string, events []*eventsv1.Event) error) (map[string]*eventsv1.CaseUse, error) {
	start, err := l.Start(ctx)
	if err != nil {
		return nil, err
	}
	head, err := l.Head(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var reported []map[string]*eventsv1.CaseUse
	// sent holds when each ended loop began, since a trim may have left a copy of it.
	open, sent := map[string][]*eventsv1.Event{}, map[string]int64{}
	err = l.Scan(ctx, namespace, 0, head, func(transition Transition) error {
		id, events := transition.Ref.ID, open[transition.Ref.ID]
		if transition.Position > head {
			return nil
		}
		if events = extended(events, transition); len(events) == 0 || events[len(events)-1].GetEnded() == nil {
			open[id] = events
			return nil
		}
		delete(open, id)
		began := events[0].GetTime().AsTime().UnixNano()
		if sent[id] == began {
			return nil
		}
		sent[id], reported = began, append(reported, reportsIn(events)...)
		return visit(id, events)
	})
	for _, id := range slices.Sorted(maps.Keys(open)) {
		if events := open[id]; err == nil && len(events) > 0 {
			if loop.Replay(&loop.State{}, events).Escalation != nil {
				reported = append(reported, reportsIn(events)...)
			}
			err = visit(id, events)
		}
	}
	if err != nil {
		return nil, err
	}
	tally, err := l.tallyThrough(ctx, namespace, nil, head)
	if err != nil {
		return nil, err
	}
	now, err := l.Start(ctx)
	if err == nil && now != start {
		err = ErrTrimmed
	}
	return remainder(tally.GetUses(), loop.AddUses(nil, reported...)), err
}

// remainder returns what must be added to part to make all.
func remainder(all, part map[string]*eventsv1.CaseUse) map[string]*eventsv1.CaseUse {
	less := func(a, b *eventsv1.Loops) *eventsv1.Loops {
		if a.GetTotal() <= b.GetTotal() {
			return nil
		}
		return &eventsv1.Loops{Total: a.GetTotal() - b.GetTotal(), Clean: max(0, a.GetClean()-b.GetClean())}
	}
	rest := map[string]*eventsv1.CaseUse{}
	for file, whole := range all {
		own := part[file]
		use := &eventsv1.CaseUse{
			Seen: whole.GetSeen() - own.GetSeen(), Stages: whole.GetStages() - own.GetStages(),
			Passed: whole.GetPassed() - own.GetPassed(), Recurred: whole.GetRecurred() - own.GetRecurred(),
		}
		if own.GetVersion() == "" || own.GetVersion() == whole.GetVersion() {
			use.Usual, use.Given, use.Withheld = less(whole.GetUsual(), own.GetUsual()), less(whole.GetGiven(), own.GetGiven()), less(whole.GetWithheld(), own.GetWithheld())
		}
		if use.GetUsual() != nil || use.GetGiven() != nil || use.GetWithheld() != nil {
			use.Version = whole.GetVersion()
		}
		if use.GetSeen() > 0 || use.GetStages() > 0 || use.GetVersion() != "" {
			rest[file] = use
		}
	}
	return rest
}
