package figure

import "slices"

// Evidence is the figures that some passages hold.
type Evidence struct {
	figures []Figure
	// headings are units that stand alone, as "in millions" does over a table.
	headings []Figure
	// results were calculated from the figures, and may be stated rounded.
	results []float64
}

// Add takes in a passage and the figures in it.
func (e *Evidence) Add(passage string, figures []Figure) {
	falls := Falls(passage)
	for _, f := range figures {
		e.figures = append(e.figures, f.readings()...)
		if f.Value > 0 && f.trend <= 0 && falls {
			f.Value = -f.Value
			e.figures = append(e.figures, f)
		}
	}
	e.headings = append(e.headings, headings(Without(passage))...)
}

// Join takes in what other holds.
func (e *Evidence) Join(other Evidence) {
	e.figures, e.headings = append(e.figures, other.figures...), append(e.headings, other.headings...)
}

// Holds reports whether a passage has the figure. One that falls may have left out its minus sign.
func (e *Evidence) Holds(f Figure, falls bool) bool {
	if f.worded {
		return e.bearsOut(f)
	}
	wanted := f.readings()
	if falls && f.trend <= 0 && f.Value > 0 {
		f.Value = -f.Value
		wanted = append(wanted, f)
	}
	if slices.ContainsFunc(wanted, func(w Figure) bool { return slices.ContainsFunc(e.results, w.Rounds) }) {
		return true
	}
	return slices.ContainsFunc(e.figures, func(held Figure) bool {
		return slices.ContainsFunc(wanted, held.equals) || held.bare() && slices.ContainsFunc(e.headings, func(heading Figure) bool {
			return slices.ContainsFunc(wanted, held.scaled(heading).equals)
		})
	})
}

// Texts returns the first few figures as the passages write them.
func (e *Evidence) Texts(most int) []string {
	var texts []string
	for _, f := range e.figures {
		if len(texts) == most {
			break
		}
		text := map[int]string{1: "more than ", -1: "less than "}[f.bound] + f.Text
		if f.trend != 0 {
			text = map[int]string{1: "a rise", -1: "a fall"}[f.trend] + map[bool]string{true: " to ", false: " of "}[f.level] + text
		}
		if f.Unit != "" && f.Unit != month && f.Unit != quarter && !f.ratio() && !f.worded {
			text += " " + string(f.Unit)
		}
		if (!f.Weak || f.Unit == month || f.Unit == quarter) && f.Text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
