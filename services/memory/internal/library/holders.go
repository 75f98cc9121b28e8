package library

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/memory/internal/likeness"
)

// holders finds the case that has a lesson already, even a retired one. Each of its
// indexes is built on first use, and then reads only the cases that have changed.
type holders struct {
	mu               sync.Mutex
	byKey, byWording names
	alike            likeness.Index[version]
	// alike has had every version in indexed, and the last were from these cases.
	indexed  map[version]bool
	followed []*record
}

type version struct{ file, sha256 string }

// of returns the case that has the draft's lesson, if any, and whether to rewrite it.
func (h *holders) of(d *draft, view *View) (holder *record, amend bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if found := h.byKey.find(view, d.key, func(r *record) string { return keyOf(r.entry.Source) }); len(found) > 0 {
		return found[0], found[0].sha256 == d.request.GetAmendSha256()
	}
	if d.reading != nil {
		return h.reworded(d, view), false
	}
	for _, found := range h.byWording.find(view, d.wording, func(r *record) string {
		// The engine words unlike failures alike, and only their keys tell them apart.
		if r.entry.Type == eventsv1.CaseType_CASE_TYPE_NEGATIVE && isEngines(r.entry.Source) {
			return ""
		}
		return r.entry.wording()
	}) {
		if d.belongsWith(found) {
			return found, false
		}
	}
	return nil, false
}

func (h *holders) reworded(d *draft, view *View) *record {
	if h.indexed == nil {
		h.indexed = map[version]bool{}
	}
	follow(&h.followed, view, func(*record) {}, func(r *record) {
		if now := (version{r.entry.File, r.sha256}); !isEngines(r.entry.Source) && !h.indexed[now] {
			h.indexed[now] = true
			h.alike.Add(now, lessonIn(r.entry.Case))
		}
	})
	current := func(v version) *record {
		if i, found := view.find(v.file); found && view.cases[i].sha256 == v.sha256 && d.belongsWith(view.cases[i]) {
			return view.cases[i]
		}
		return nil
	}
	for _, candidate := range h.alike.Candidates(d.reading, func(v version) bool { return current(v) != nil }) {
		if held := current(candidate); d.reading.Repeats(likeness.Read(lessonIn(held.entry.Case))) {
			return held
		}
	}
	return nil
}

// names is an index of the cases by some name of theirs.
type names struct {
	cases    map[identity][]*record
	followed []*record
}

// find returns the cases with that name, in order of file. Every call must pass the same nameOf.
func (n *names) find(view *View, wanted identity, nameOf func(*record) string) []*record {
	if n.cases == nil {
		n.cases = map[identity][]*record{}
	}
	follow(&n.followed, view, func(r *record) {
		id := identity{r.entry.Type, nameOf(r)}
		if n.cases[id] = slices.DeleteFunc(n.cases[id], func(other *record) bool { return other == r }); len(n.cases[id]) == 0 {
			delete(n.cases, id)
		}
	}, func(r *record) {
		if id := (identity{r.entry.Type, nameOf(r)}); id.name != "" {
			n.cases[id] = append(n.cases[id], r)
		}
	})
	return slices.SortedFunc(slices.Values(n.cases[wanted]), func(a, b *record) int { return strings.Compare(a.entry.File, b.entry.File) })
}

// follow reports how a view's cases differ from those last followed, which may be the newer.
func follow(followed *[]*record, view *View, gone, come func(*record)) {
	before, after := *followed, view.cases
	*followed = after
	for len(before)+len(after) > 0 {
		switch {
		case len(before) > 0 && len(after) > 0 && before[0] == after[0]:
			before, after = before[1:], after[1:]
		case len(after) == 0 || len(before) > 0 && before[0].entry.File <= after[0].entry.File:
			gone(before[0])
			before = before[1:]
		default:
			come(after[0])
			after = after[1:]
		}
	}
}
