package library

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/likeness"
)

// identity names a lesson. Opposite lessons never share one.
type identity struct {
	caseType eventsv1.CaseType
	name     string
}

// offeredKey names a lesson that came without a key. Its trigger is left out,
// since that is often just the loop's goal.
func offeredKey(c casefile.Case) string {
	if c.Trigger = c.Domain; len(c.Do)+len(c.Dont) == 0 {
		c.Trigger += "\x00" + c.Pattern
	}
	return offeredPrefix + wordingOf(c)[:12]
}

func lessonIn(c casefile.Case) likeness.Lesson {
	return likeness.Lesson{Title: c.Title, Trigger: c.Trigger, Pattern: c.Pattern, Do: c.Do, Dont: c.Dont}
}

// wordingOf hashes a case's title, trigger and lessons, whatever their order,
// letter case, spacing and final stops. Other marks count: a < b is not a > b.
func wordingOf(c casefile.Case) string {
	var parts []string
	for _, texts := range [][]string{{c.Title}, {c.Trigger}, c.Do, c.Dont} {
		plain := make([]string, len(texts))
		for i, text := range texts {
			words := strings.Fields(strings.ToLower(norm.NFKC.String(text)))
			plain[i] = strings.TrimRight(strings.ReplaceAll(strings.Join(words, " "), "’", "'"), ".。! ")
		}
		slices.Sort(plain)
		parts = append(parts, strings.Join(plain, "\n"))
	}
	return blob.Hash([]byte(strings.Join(parts, "\x00")))
}
