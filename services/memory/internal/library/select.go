package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// leastExcerpt is the size below which a shortened case teaches nothing.
const leastExcerpt = 768

// Select picks the cases that a stage is given: those that q includes, then up
// to perType of each type, a negative and a positive in turn. Their texts fit
// in budgetBytes: the longest are shortened, and then the last are dropped.
func (v *View) Select(q Query, perType int, budgetBytes int64) []Hit {
	var picked, negative, positive []Hit
	documents := v.included(q.Include)
	for _, document := range documents {
		picked = append(picked, v.hit(q, rank.Match{Document: document}))
	}
	v.index().Search(q.Text, q.Context, func(match rank.Match) {
		switch at := slices.Index(documents, match.Document); {
		case at >= 0:
			picked[at] = v.hit(q, match)
		case match.Faint:
		case v.cases[match.Document].entry.Type == eventsv1.CaseType_CASE_TYPE_NEGATIVE:
			negative = v.keepBest(negative, q, match, perType)
		default:
			positive = v.keepBest(positive, q, match, perType)
		}
	})
	for i := range max(len(negative), len(positive)) {
		for _, hits := range [][]Hit{negative, positive} {
			if i < len(hits) {
				picked = append(picked, hits[i])
			}
		}
	}
	picked = affordable(picked, budgetBytes)
	share(picked, budgetBytes)
	return picked
}

// included passes over a file that is no longer a case.
func (v *View) included(files []string) (documents []int) {
	for _, file := range files {
		i, found := slices.BinarySearchFunc(v.cases, file, func(r *record, file string) int { return strings.Compare(r.entry.File, file) })
		if found && !slices.Contains(documents, i) {
			documents = append(documents, i)
		}
	}
	return documents
}

// affordable returns the leading hits that can each have a useful excerpt.
func affordable(hits []Hit, budget int64) []Hit {
	for i, hit := range hits {
		if budget -= min(int64(len(hit.Text)), leastExcerpt); budget < 0 {
			return hits[:i]
		}
	}
	return hits
}

// share leaves short cases whole and divides what remains among the long ones.
func share(hits []Hit, budget int64) {
	shortestFirst := make([]*Hit, len(hits))
	for i := range hits {
		shortestFirst[i] = &hits[i]
	}
	slices.SortStableFunc(shortestFirst, func(a, b *Hit) int { return cmp.Compare(len(a.Text), len(b.Text)) })
	for i, hit := range shortestFirst {
		hit.Text = Excerpt(hit.Text, budget/int64(len(hits)-i))
		budget -= int64(len(hit.Text))
	}
}

// Excerpt shortens a case to at most maxBytes, giving up its lessons last.
func Excerpt(text string, maxBytes int64) string {
	if int64(len(text)) <= maxBytes {
		return text
	}
	if parsed, err := casefile.Parse([]byte(text)); err == nil {
		parsed.Source = ""
		content, _ := casefile.Fit(parsed, casefile.LanguageOf(text), maxBytes)
		text = string(content)
	}
	return truncate(text, maxBytes)
}

func truncate(text string, maxBytes int64) string {
	return strings.ToValidUTF8(text[:max(0, min(int64(len(text)), maxBytes))], "")
}
