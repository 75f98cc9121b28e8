// Package outreach judges sales messages, in English or Japanese, and packs a
// sequence of them for sending. Its checks are lists and patterns: they know
// nothing of whether a fact is true or a message lawful.
package outreach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Problem is one fault of a message, with its remedy.
type Problem struct {
	Line    int
	Message string
}

func problemAt(line int, format string, args ...any) Problem {
	return Problem{line, fmt.Sprintf(format, args...)}
}

// phrases reads a list parted by bars and line ends.
func phrases(list string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(list, "\t", ""), func(r rune) bool { return r == '|' || r == '\n' })
}

// Allowed are phrases that the user has exempted from the built-in lists.
type Allowed []string

// find returns the listed phrases in a text, as they are written there, once each.
func (a Allowed) find(list *prose.Matcher, text string) []string {
	exempt := prose.NewMatcher(a...).Find(text)
	var found []string
	end := 0
	for _, match := range list.Find(text) {
		overlaps := func(other prose.Match) bool { return other.Start < match.End && match.Start < other.End }
		if match.Start >= end && !slices.ContainsFunc(exempt, overlaps) && !slices.Contains(found, match.Text) {
			found, end = append(found, match.Text), match.End
		}
	}
	return found
}

func inJapanese(message email.Message) bool {
	return prose.LanguageOf(message.Subject+"\n"+message.Body) == prose.Japanese
}
