// Package cause groups escalated loops by what stopped them.
package cause

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	cycle  = lazy.Regexp(` in cycle \d+`)
	amount = lazy.Regexp(`\d[\d.]*(e[+-]\d+)?([hmµn]?s\b|[hm])?`)
	// One outage stops loops at whichever step each has reached.
	step = lazy.Regexp(`^.*? (cannot run|could not run, on try \d+): `)
	// particular finds what differs between loops with one fault: addresses of people, temporary
	// paths, a connection's own port, waits, tries, times, IDs. A status like 401 is none of them.
	particular = lazy.Regexp(`\S+@\S+|/tmp/\S+|:\d+->|(\d[\d.]*(ms|h|m|s))+\b|\d+ times|\d\d:\d\d:[\d.]+|\d{4}-\d\d-\d\d|` +
		`\[\d+\]|\b(?i:row|line|item|pid) \d+`)
	token = lazy.Regexp(`[\w-]{8,}`)
	// An agent words its own reason, and tends to quote its input.
	quoted = lazy.Regexp(`"[^"]*"|“[^”]*”|「[^」]*」|\S+@\S+|\d+`)
)

// Of names an escalation's cause, as in "infrastructure:3fa1c2": its reason, and a
// digest of its detail without what is particular to one loop.
func Of(view *servicev1.Loop) string {
	reason := view.GetEscalation().GetReason()
	detail := strings.ReplaceAll(view.GetEscalation().GetDetail(), " "+view.GetId(), " ")
	switch reason {
	case eventsv1.Reason_REASON_BUDGET:
		detail = without(amount(), detail)
	case eventsv1.Reason_REASON_INFRASTRUCTURE:
		detail = token().ReplaceAllStringFunc(without(particular(), without(step(), detail)), withoutID)
	case eventsv1.Reason_REASON_BLOCKED:
		stage, why, _ := strings.Cut(detail, "blocked")
		detail = strings.TrimLeft(stage, "0123456789") + strings.ToLower(without(quoted(), why))
	default:
		detail = without(cycle(), detail)
	}
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(detail), " ")))
	return fmt.Sprintf("%s:%x", etapas.Word(reason), sum[:3])
}

func without(pattern *regexp.Regexp, text string) string { return pattern.ReplaceAllString(text, "") }

// withoutID drops a long word that has several digits.
func withoutID(word string) string {
	if len(word)-len(strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, word)) >= 2 {
		return ""
	}
	return word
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
	name := Of(view)
	group := cmp.Or(g[name], Group{Cause: name, Example: view.GetId(), Detail: view.GetEscalation().GetDetail()})
	group.Count++
	g[name] = group
}

// Sorted returns the largest first.
func (g Groups) Sorted() []Group {
	return etapas.List(slices.SortedFunc(maps.Values(g), func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause))
	}))
}
