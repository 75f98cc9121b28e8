package listing

import (
	"context"
	"slices"

	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

// local reads a namespace's log when first asked, and after that only its tail.
type local struct {
	log        *eventlog.Log
	namespaces turns[folded]
}

type folded struct {
	start, position uint64
	entries         map[string]*Entry
	// order rises. New loops nearly always belong at its end.
	order []Key
}

func (l *local) Find(ctx context.Context, query Query) ([]Entry, error) {
	known, done, err := l.namespaces.take(ctx, query.Namespace)
	if err != nil {
		return nil, err
	}
	defer done()
	head, err := l.log.Head(ctx, query.Namespace)
	if err != nil {
		return nil, err
	}
	start, err := l.log.Start(ctx)
	if err != nil {
		return nil, err
	}
	if known.start != start || head < known.position {
		*known = folded{start: start, entries: map[string]*Entry{}}
	}
	if err := l.log.Scan(ctx, query.Namespace, known.position, head, known.add); err != nil {
		return nil, err
	}
	from, below := query.bounds()
	end, _ := slices.BinarySearch(known.order, below)
	var found []Entry
	for _, key := range slices.Backward(known.order[:end]) {
		if key < from || len(found) == query.Limit {
			break
		}
		if entry := *known.entries[key.id()]; query.Matches(entry) {
			found = append(found, entry)
		}
	}
	return found, nil
}

func (f *folded) add(transition eventlog.Transition) error {
	entry, known := f.entries[transition.Ref.ID]
	if !known {
		entry = &Entry{ID: transition.Ref.ID}
	}
	before := entry.Key()
	for _, apply := range changes(transition) {
		apply(entry)
	}
	if entry.exists() && entry.Key() != before {
		// The ID of an expired loop may be in use again.
		if at, listed := slices.BinarySearch(f.order, before); listed {
			f.order = slices.Delete(f.order, at, at+1)
		}
		at, _ := slices.BinarySearch(f.order, entry.Key())
		f.entries[entry.ID], f.order = entry, slices.Insert(f.order, at, entry.Key())
	}
	f.position = transition.Position
	return nil
}
