// Package angles groups what loops harvested into angles, texts that say much
// the same thing to different leads, and finds those that clearly do worse.
package angles

import (
	"cmp"
	"math"
	"slices"
)

const (
	// alike is the cosine from which two texts are one angle.
	alike = 0.55
	// A text that so many loops have word for word was chosen, and joins no other.
	verbatim = 5
	// A term in this share of the loops is boilerplate. A text that is nothing else weighs plainWeight.
	boilerplate, plainWeight = 0.9, 0.15
	// mostAngles bounds the work on texts that are all different.
	mostAngles = 1000
)

// Angle is a group of like texts.
type Angle struct {
	// Text is the commonest, or else the earliest.
	Text string
	// Loops are positions in what Group was given, in order. First is one that has Text.
	Loops []int
	First int
	// Wordings are all its texts, without letter case and punctuation. The first is Text's.
	Wordings []string

	terms []string
}

// Group takes the text that each loop harvested, oldest first. A text in sections is one angle for each.
func Group(texts []string) []*Angle {
	exact, holders := exactGroups(texts)
	slices.SortStableFunc(exact, func(a, b *Angle) int { return cmp.Compare(len(b.Loops), len(a.Loops)) })
	type posting struct {
		angle  int
		weight float64
	}
	var angles, rest []*Angle
	postings, cosines := map[string][]posting{}, make([]float64, mostAngles)
	for _, group := range exact {
		clear(cosines)
		terms, weights := weigh(group.terms, holders, len(texts))
		for i, term := range terms {
			for _, other := range postings[term] {
				cosines[other.angle] += weights[i] * other.weight
			}
		}
		switch best := slices.Max(cosines[:max(1, len(angles))]); {
		case best >= alike && len(group.Loops) < verbatim:
			nearest := angles[slices.Index(cosines, best)]
			nearest.Loops, nearest.Wordings = append(nearest.Loops, group.Loops...), append(nearest.Wordings, group.Wordings...)
		case len(angles) < mostAngles:
			for i, term := range terms {
				postings[term] = append(postings[term], posting{len(angles), weights[i]})
			}
			angles = append(angles, group)
		default:
			rest = append(rest, group)
		}
	}
	for _, angle := range angles {
		slices.Sort(angle.Loops)
		angle.Loops = slices.Compact(angle.Loops)
	}
	return append(angles, rest...)
}

// exactGroups also counts the loops that hold each term.
func exactGroups(texts []string) (groups []*Angle, holders map[string]int) {
	byWording, holders := map[string]*Angle{}, map[string]int{}
	for loop, text := range texts {
		var held []string
		for _, part := range sections(text) {
			wording, terms := analyse(part)
			group := byWording[wording]
			if group == nil {
				group = &Angle{Text: part, First: loop, Wordings: []string{wording}, terms: terms}
				byWording[wording], groups = group, append(groups, group)
			}
			if len(group.Loops) == 0 || group.Loops[len(group.Loops)-1] != loop {
				group.Loops, held = append(group.Loops, loop), append(held, terms...)
			}
		}
		slices.Sort(held)
		for _, term := range slices.Compact(held) {
			holders[term]++
		}
	}
	return groups, holders
}

// weigh returns a unit vector. A term counts by how evenly it divides the loops,
// so that neither boilerplate nor a lead's name says much of the angle.
func weigh(own []string, holders map[string]int, loops int) (terms []string, weights []float64) {
	common, total := 0.0, 0.0
	for _, term := range own {
		if share := float64(holders[term]) / float64(loops); share >= boilerplate {
			common++
		} else {
			terms, weights = append(terms, term), append(weights, share*(1-share))
		}
	}
	terms, weights = append(terms, ""), append(weights, plainWeight*common/float64(max(1, len(own))))
	for _, weight := range weights {
		total += weight
	}
	for i, weight := range weights {
		weights[i] = math.Sqrt(weight / cmp.Or(total, 1))
	}
	return terms, weights
}
