package brand

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Avoided returns the terms that the guide bans, in any language.
func (g Guide) Avoided() []Term { return g.all().avoid }

// Approved returns the terms that the guide asks for.
func (g Guide) Approved() []string {
	var texts []string
	for _, term := range g.all().use {
		texts = append(texts, term.Text)
	}
	return texts
}

// Find returns where a document, front matter and all, has any of the terms.
// A match's Phrase is an index into terms.
//
// Matching is loose, so a guide that prefers "email" to "e-mail", or "GitHub"
// to "Github", would refuse its own spelling. A match is therefore spared if
// it lies in a term's Instead or in an approved term, as those are written.
func Find(document prose.Document, terms []Term, approved []string) []prose.Match {
	matcher := prose.NewMatcher(textsOf(terms)...)
	var matches []prose.Match
	for _, block := range slices.Concat(document.Asides, document.Blocks) {
		end := 0
		for _, match := range matcher.In(block) {
			term := terms[match.Phrase]
			spared := func(spelling string) bool { return liesIn(block.Text, match, spelling, term.Text) }
			if match.End > end && !spared(term.Instead) && !slices.ContainsFunc(approved, spared) {
				matches, end = append(matches, match), match.End
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b prose.Match) int { return a.Line - b.Line })
	return matches
}

// liesIn reports whether a match of the term banned is part of the good spelling.
func liesIn(text string, match prose.Match, good, banned string) bool {
	if good == "" || good == banned {
		return false
	}
	for start := max(0, match.Start-len(good)+1); start <= match.Start && start+len(good) <= len(text); start++ {
		there := text[start : start+len(good)]
		if there != good && (strings.EqualFold(good, banned) || !strings.EqualFold(there, good)) {
			continue
		}
		// What is left over may be an ending, unless it makes the banned spelling.
		if start+len(good) >= match.End || start == match.Start && !strings.HasPrefix(strings.ToLower(banned), strings.ToLower(good)) ||
			strings.EqualFold(good, banned) {
			return true
		}
	}
	return false
}

func textsOf(terms []Term) []string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.Text
	}
	return texts
}

// Remedy says what to do where the term was found.
func (t Term) Remedy() string {
	if t.Instead != "" {
		return `write "` + t.Instead + `" instead`
	}
	return "cut it, or say plainly what you mean"
}
