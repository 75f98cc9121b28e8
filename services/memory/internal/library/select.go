package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// leastExcerpt is the size below which a shortened case teaches nothing.
const leastExcerpt = 768

// Select picks the cases that a stage is given: those that q includes, then up
// to perType of each type, a negative and a positive in turn. Their texts fit
// in budgetBytes: the longest are shortened, and then the last are dropped.
func (v *View) Select(q Query, perType int, budgetBytes int64) []Hit {
	var named, negative, positive []Hit
	v.search(q, func(hit Hit) {
		switch {
		case slices.Contains(q.Include, hit.File):
			named = append(named, hit)
		case hit.Faint:
		case hit.Type == eventsv1.CaseType_CASE_TYPE_NEGATIVE:
			negative = keepBest(negative, hit, perType)
		default:
			positive = keepBest(positive, hit, perType)
		}
	})
	picked := v.included(q.Include, named)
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
func (v *View) included(files []string, ranked []Hit) []Hit {
	var hits []Hit
	for n, file := range files {
		i, found := slices.BinarySearchFunc(v.cases, file, func(r *record, file string) int { return strings.Compare(r.entry.File, file) })
		if !found || slices.Contains(files[:n], file) {
			continue
		}
		entry := &v.cases[i].entry
		hit := Hit{Entry: entry, Text: entry.Text}
		if rank := slices.IndexFunc(ranked, func(h Hit) bool { return h.Entry == entry }); rank >= 0 {
			hit = ranked[rank]
		}
		hits = append(hits, hit)
	}
	return hits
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
