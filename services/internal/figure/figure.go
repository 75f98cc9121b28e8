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

// The units besides measures and currencies.
const (
	Percent Unit = "%"
	Points  Unit = "points"
	times   Unit = "times"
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
	// trend is 1 in "rose 5%" and -1 in "fell 5%".
	trend int
	// level says that the trend ends at the figure, as in "rose to 5%", and origin that it starts there.
	level, origin bool
	// bound is 1 in "more than 5" and -1 in "less than 5".
	bound int
	// worded marks a proportion like "half" or "doubled", which is not exact.
	worded bool
	// outlay marks a cost in brackets, which prose states without its sign.
	outlay bool
	// others are further readings: the 10 of "10 to 12%" may be 10%.
	others []Figure
}

func (f Figure) readings() []Figure {
	all := append([]Figure{f}, f.others...)
	if f.outlay {
		f.Value = -f.Value
		all = append(all, f)
	}
	return all
}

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
	if f.worded || other.worded { // "doubled" is not any 2
		alike = f.Unit == other.Unit || f.Weak && other.Unit == ""
	}
	return alike && f.trend*other.trend >= 0 && f.bound*other.bound >= 0 && Same(f.Value, other.Value)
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

var scaleSuffix = lazy.Regexp(`\D*$`)

// Under lets a bare figure be read in the unit that its column's heading names.
func (f Figure) Under(heading string) Figure {
	for _, unit := range headings(Without(heading)) {
		if f.bare() {
			f.others = append(slices.Clip(f.others), f.scaled(unit))
		}
	}
	return f
}
