package likeness

import (
	"cmp"
	"slices"
	"strings"
)

// mostCandidates bounds the comparisons for one lesson, however many cases are like it.
const mostCandidates = 32

// A longer run of text without a space is unlikely to come again.
const longestRun = 24

// Index finds the few lessons that are worth comparing. It keeps only their words, and never
// forgets one. The zero value is empty, and it is not safe for concurrent use.
type Index[T any] struct {
	values []T
	// sizes counts each lesson's words, and postings lists the lessons that have a word.
	sizes    []int32
	postings map[string][]int32
	runs     map[string][]string
}

// Add remembers value as having that lesson.
func (x *Index[T]) Add(value T, lesson Lesson) {
	words := x.words(lesson)
	for _, each := range words {
		x.postings[each] = append(x.postings[each], int32(len(x.values)))
	}
	x.values, x.sizes = append(x.values, value), append(x.sizes, int32(len(words)))
}

// Candidates returns the values that share most with r, of those that accept allows.
// The best come first, and then the earliest.
func (x *Index[T]) Candidates(r *Reading, accept func(T) bool) []T {
	words := x.words(r.lesson)
	counts := make([]int32, len(x.values))
	for _, each := range words {
		for _, lesson := range x.postings[each] {
			counts[lesson]++
		}
	}
	better := func(a, b int) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(x.sizes[a], x.sizes[b]), a-b)
	}
	var best []int
	for lesson, count := range counts {
		if 3*int(count) < len(words) || count == 0 || len(best) == mostCandidates && better(lesson, best[len(best)-1]) > 0 || !accept(x.values[lesson]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, lesson, better)
		best = slices.Insert(best, at, lesson)
		best = best[:min(len(best), mostCandidates)]
	}
	values := make([]T, len(best))
	for i, lesson := range best {
		values[i] = x.values[lesson]
	}
	return values
}

// words returns those of the title and the rules, once each. It reads each run between
// spaces alone, which misses phrases but lets most runs be looked up.
func (x *Index[T]) words(lesson Lesson) []string {
	if x.runs == nil {
		x.runs, x.postings = map[string][]string{}, map[string][]int32{}
	}
	var words []string
	for _, text := range slices.Concat([]string{lesson.Title}, lesson.Do, lesson.Dont) {
		for run := range strings.FieldsSeq(text) {
			found, met := x.runs[run]
			if !met {
				for _, t := range tokens(run) {
					if t.kind >= word && t.kind != pivot {
						found = append(found, strings.Clone(t.text))
					}
				}
				if len(run) <= longestRun {
					x.runs[strings.Clone(run)] = found
				}
			}
			words = append(words, found...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
