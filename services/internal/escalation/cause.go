// Package escalation tells which loops were stopped by the same thing.
package escalation

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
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

// Cause names an escalation's cause, as in "infrastructure:3fa1c2": its reason, and a
// digest of its detail without what is particular to one loop.
func Cause(id string, escalated *eventsv1.Escalated) string {
	reason := escalated.GetReason()
	detail := strings.ReplaceAll(escalated.GetDetail(), " "+id, " ")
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
	return fmt.Sprintf("%s:%x", strings.ToLower(strings.TrimPrefix(reason.String(), "REASON_")), sum[:3])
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
