// Package figure finds the numbers in English and Japanese text, and does the
// arithmetic that is written with them. It reads text in the form that Fold gives.
package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// Unit is what a figure counts, where the text marks it in a way that can be compared.
type Unit string

// The units besides currencies, which are their ISO codes.
const (
	Percent Unit = "%"
	Points  Unit = "points"
	month   Unit = "month"
	quarter Unit = "quarter"
)

// Figure is one number in a text.
type Figure struct {
	// Text is as written, at the bytes from Start to End, without its currency.
	Text       string
	Start, End int
	// Value has the sign and scale applied: 1.2 million is 1200000, and 12% is 0.12.
	Value float64
	Unit  Unit
	// Weak says that it may be no figure at all, as in "one of" or "B2B".
	// It can back a figure, but needs no backing.
	Weak bool
	// scale is what the digits were multiplied by, and step the worth of the last one.
	scale, step float64
	// others are further readings: the 10 of "10 to 12%" may be 10%.
	others []Figure
}

func (f Figure) readings() []Figure { return append([]Figure{f}, f.others...) }

func (f Figure) bare() bool { return f.scale == 1 && !f.ratio() }

func (f Figure) ratio() bool { return f.Unit == Percent || f.Unit == Points }

// scaled reads a bare figure in another's scale and unit.
func (f Figure) scaled(like Figure) Figure {
	f.Value, f.step, f.scale, f.others = f.Value*like.scale, f.step*like.scale, like.scale, nil
	if like.Unit != "" {
		f.Unit = like.Unit
	}
	return f
}

func (f Figure) equals(other Figure) bool {
	alike := f.Unit == other.Unit || (f.Unit == "" || other.Unit == "") && !f.ratio() && !other.ratio()
	return alike && Same(f.Value, other.Value)
}

// Same reports whether two values differ only as binary fractions do.
func Same(a, b float64) bool { return math.Abs(a-b) <= 1e-14*max(math.Abs(a), math.Abs(b)) }

// Rounds reports whether f is value, to the digits that f shows. Rounding may
// not move it by more than a twentieth.
func (f Figure) Rounds(value float64) bool {
	return math.Abs(f.Value-value) <= min(f.step/2, math.Abs(value)/20)+1e-12*max(math.Abs(value), f.step)
}

// Spell writes value in f's scale.
func (f Figure) Spell(value float64) string {
	digits := strconv.FormatFloat(value/f.scale, 'f', 2+max(0, int(math.Round(-math.Log10(f.step/f.scale)))), 64)
	digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	if suffix := scaleSuffix().FindString(f.Text); f.scale != 1 && suffix != f.Text {
		return digits + suffix
	}
	return digits
}

var (
	scaleSuffix = lazy.Regexp(`\D*$`)
	falling     = lazy.Regexp(`(?i)\b(f[ae]ll|drop|declin|decreas|down|los[st]|lose|shr[aiu]nk|contract|reduc|lower|less|fewer|cut|deficit|negative|minus|slid|slip|slump|plung|dip|shortfall|below)|減|下落|低下|下回|下が|縮小|赤字|損失|マイナス|落ち`)
)

// Falls reports whether text says in words what a minus sign would.
func Falls(text string) bool { return falling().MatchString(text) }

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
	for _, f := range figures {
		e.figures = append(e.figures, f.readings()...)
		if f.Value > 0 && Falls(passage) {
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
	wanted := f.readings()
	if falls && f.Value > 0 {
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

// Texts returns the figures as the passages write them.
func (e *Evidence) Texts() []string {
	var texts []string
	for _, f := range e.figures {
		if !f.Weak && !slices.Contains(texts, f.Text) {
			texts = append(texts, f.Text)
		}
	}
	return texts
}

// Under lets a bare figure be read in the unit that its column's heading names.
func (f Figure) Under(heading string) Figure {
	for _, unit := range headings(Without(heading)) {
		if f.bare() {
			f.others = append(slices.Clip(f.others), f.scaled(unit))
		}
	}
	return f
}
