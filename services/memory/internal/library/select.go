package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// leastExcerpt is the size below which a shortened case teaches nothing.
const leastExcerpt = 768

// Select picks the cases that a stage is given: the domain's pinned ones, those
// that q names, then up to perType of each type, a negative and a positive in
// turn. Their texts fit in budgetBytes: the longest are shortened, and then the
// last are dropped, unless pinned. After them come those that were withheld.
func (v *View) Select(q Query, perType int, budgetBytes int64) []Hit {
	var picked []Hit
	pinned := v.rules().pinnedIn(q.Domain)
	always := v.included(slices.Concat(pinned, q.Include))
	named := v.included(slices.Concat(pinned, q.Include, q.Found))
	for _, document := range named {
		picked = append(picked, v.hit(q, rank.Match{Document: document}))
	}
	var negative, positive shortlist
	// The negative cases come first, by the name of their folder.
	positives, _ := v.find(casefile.PositiveFolder)
	v.index().Search(q.ranked(), func(match rank.Match) {
		switch at := slices.Index(named, match.Document); {
		case at >= 0:
			picked[at] = v.hit(q, match)
		case match.Document < positives:
			negative.offer(v, q, match, perType)
		default:
			positive.offer(v, q, match, perType)
		}
	})
	for i := range max(len(negative.given), len(positive.given)) {
		for _, hits := range [][]Hit{negative.given, positive.given} {
			if i < len(hits) {
				picked = append(picked, hits[i])
			}
		}
	}
	picked = slices.Concat(picked, negative.missed(perType), positive.missed(perType))
	var given, withheld []Hit
	for i, hit := range picked {
		if i >= len(always) {
			hit.OnTrial, hit.Withheld = q.draw(hit.Entry)
		}
		if hit.Withheld {
			withheld = append(withheld, hit)
		} else {
			given = append(given, hit)
		}
	}
	given = given[:max(len(pinned), affordable(given, budgetBytes))]
	share(given, max(budgetBytes, leastBytes(given)))
	return append(given, withheld...)
}

// shortlist holds the best cases of one type.
type shortlist struct{ given, withheld []Hit }

func (s *shortlist) offer(v *View, q Query, match rank.Match, limit int) {
	if outranked(s.given, match, limit) || match.Faint() {
		return
	}
	if _, withheld := q.draw(&v.cases[match.Document].entry); withheld {
		s.withheld = v.keepBest(s.withheld, q, match, len(s.withheld)+1)
	} else {
		s.given = v.keepBest(s.given, q, match, limit)
	}
}

// missed returns the withheld cases that would otherwise have been given.
func (s *shortlist) missed(limit int) []Hit {
	return slices.DeleteFunc(s.withheld, func(hit Hit) bool {
		return limit == 0 || len(s.given) == limit && better(hit, s.given[limit-1]) > 0
	})
}

// included passes over a file that is retired, or no longer a case.
func (v *View) included(files []string) (documents []int) {
	for _, file := range files {
		if i, found := v.find(file); found && v.cases[i].entry.Retired == "" && !slices.Contains(documents, i) {
			documents = append(documents, i)
		}
	}
	return documents
}

func (v *View) find(file string) (document int, found bool) {
	return slices.BinarySearchFunc(v.cases, file, func(r *record, file string) int { return strings.Compare(r.entry.File, file) })
}

// affordable counts the leading hits that can each have a useful excerpt.
func affordable(hits []Hit, budget int64) int {
	for i := range hits {
		if budget -= leastBytes(hits[i : i+1]); budget < 0 {
			return i
		}
	}
	return len(hits)
}

func leastBytes(hits []Hit) (total int64) {
	for _, hit := range hits {
		total += min(int64(len(hit.Text)), leastExcerpt)
	}
	return total
}

// share leaves short cases whole and divides what remains among the long ones.
func share(hits []Hit, budget int64) {
	shortestFirst := make([]*Hit, len(hits))
	for i := range hits {
		shortestFirst[i] = &hits[i]
	}
	slices.SortStableFunc(shortestFirst, func(a, b *Hit) int { return cmp.Compare(len(a.Text), len(b.Text)) })
	for i, hit := range shortestFirst {
		hit.Text = excerpt(hit.Text, budget/int64(len(hits)-i))
		budget -= int64(len(hit.Text))
	}
}

// excerpt shortens a case to at most maxBytes, giving up its lessons last.
func excerpt(text string, maxBytes int64) string {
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
