package escalation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// CauseOf names the cause of a loop's escalation.
func CauseOf(view *servicev1.Loop) string {
	return Cause(view.GetId(), view.GetEscalation())
}

// Group is the loops that have one cause.
type Group struct {
	Cause string `json:"cause"`
	Count int    `json:"count"`
	// Example is the ID of one of them, and Detail its escalation's.
	Example string `json:"example"`
	Detail  string `json:"detail"`
}

// Groups holds groups by their cause.
type Groups map[string]Group

// Add counts a loop if it is escalated.
func (g Groups) Add(view *servicev1.Loop) {
	if view.GetEscalation() == nil {
		return
	}
	name := CauseOf(view)
	group := cmp.Or(g[name], Group{Cause: name, Example: view.GetId(), Detail: view.GetEscalation().GetDetail()})
	group.Count++
	g[name] = group
}

// Sorted returns the largest first, and never nil.
func (g Groups) Sorted() []Group {
	return append([]Group{}, slices.SortedFunc(maps.Values(g), func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause))
	})...)
}
