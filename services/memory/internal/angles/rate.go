package angles

import (
	"cmp"
	"slices"
)

// Of each harvest, this many of the commonest angles are shown, and as many that underperform.
const mostShown = 8

// Rated is an angle with its outcomes, beside those of the loops that did not use it.
type Rated struct {
	*Angle
	Own, Others   Count
	Underperforms bool
}

// Rate groups the texts, and returns the angles worth showing, best first. If unwanted, a yes is bad.
func Rate(texts []string, yes []bool, unwanted bool) []Rated {
	all := Count{Loops: len(yes)}
	for _, answered := range yes {
		if answered {
			all.Yes++
		}
	}
	groups := Group(texts)
	slices.SortStableFunc(groups, func(a, b *Angle) int { return cmp.Compare(len(b.Loops), len(a.Loops)) })
	counts := make([]Count, len(groups))
	for i, angle := range groups {
		counts[i].Loops = len(angle.Loops)
		for _, loop := range angle.Loops {
			if yes[loop] {
				counts[i].Yes++
			}
		}
	}
	compared := slices.DeleteFunc(slices.Clone(counts), func(count Count) bool { return count.Loops < Fewest })
	var shown []Rated
	for i, angle := range groups {
		rated := Rated{Angle: angle, Own: counts[i], Others: all.Less(counts[i])}
		// Sections that always come together are one finding.
		rated.Underperforms = underperforms(rated.Own, rated.Others, compared, unwanted) &&
			!slices.ContainsFunc(shown, func(other Rated) bool { return slices.Equal(other.Loops, angle.Loops) })
		if len(shown) < mostShown || rated.Underperforms && len(shown) < 2*mostShown {
			shown = append(shown, rated)
		}
	}
	slices.SortStableFunc(shown, func(a, b Rated) int {
		byRate := cmp.Compare(b.Own.Rate(), a.Own.Rate())
		if unwanted {
			byRate = -byRate
		}
		// One reply to one email is not the best angle.
		return cmp.Or(cmp.Compare(min(b.Own.Loops/Fewest, 1), min(a.Own.Loops/Fewest, 1)), byRate)
	})
	return shown
}
