package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	multiples = map[string]float64{
		"double": 2, "doubled": 2, "doubles": 2, "doubling": 2, "twice": 2, "triple": 3, "tripled": 3, "triples": 3, "tripling": 3, "trebled": 3,
		"quadruple": 4, "quadrupled": 4, "quadruples": 4, "quadrupling": 4, "halve": 0.5, "halved": 0.5, "halves": 0.5, "halving": 0.5,
	}
	// A word like "double" or "half" is a quantity only between these.
	leadsQuantity   = lazy.Regexp(`(?i)\b(?:to|will|would|could|may|than|nearly|almost|about|roughly|over|under|only|by|in) $`)
	followsQuantity = lazy.Regexp(`^(?i) (?:as|of|the|that|its|their|our|your|all|what|last)\b`)
	idiom           = lazy.Regexp(`^(?i)(?:-| (?:down|up|check|digits?|figures|an? |year|of (?:fiscal|FY|(?:19|20)\d\d\b)))`)
	partOfPeriod    = lazy.Regexp(`(?i)\b(?:first|second|last|latter|past|next|other|back|top|bottom|upper|lower|two|both)[ -]$`)
	fraction        = lazy.Regexp(`^(?i)(an?|one|two|three|four|five|six|seven|eight|nine)([ -])(half|third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth)s?\b`)
	kanjiFraction   = lazy.Regexp(`^(\d{1,3}|[二三四五六七八九十]) ?分の ?(\d{1,3}|[一二三四五六七八九])`)
)

func proportion(start, end int, value float64, unit Unit) Figure {
	f := Figure{Start: start, End: end, Value: value, Unit: unit, scale: 1, step: 0.1, worded: true}
	if unit == Percent {
		f.scale = 1e-2
	}
	return f
}

// inProportion reads a multiple or a fraction in words: "doubled", "two thirds", 半減, 3分の1.
func inProportion(text string, at int) (Figure, bool) {
	rest := text[at:]
	if !nextIsLetter(rest) {
		return inJapaneseProportion(text, at)
	}
	if at > 0 && nextIsLetter(text[at-1:]) {
		return Figure{}, false
	}
	name := strings.ToLower(word().FindString(rest))
	left, right := before(text, at), rest[len(name):]
	sure := func(right string) bool {
		return (leadsQuantity().MatchString(left) || followsQuantity().MatchString(right)) && !idiom().MatchString(right)
	}
	if value := multiples[name]; value != 0 {
		f := proportion(at, at+len(name), value, times)
		if strings.HasSuffix(name, "ed") || strings.HasSuffix(name, "ing") || name == "doubles" || name == "triples" {
			f.Weak = idiom().MatchString(right) || strings.HasPrefix(right, " as ")
		} else {
			f.Weak = !sure(right)
		}
		return f, true
	}
	if stem, folded := strings.CutSuffix(name, "fold"); folded {
		value, size := belowHundred(stem)
		if size == 0 {
			value = scales[stem]
		}
		return proportion(at, at+len(name), value, times), value > 1 && len(stem) > 2
	}
	if found := partOfA().FindStringSubmatch(rest); found != nil && scaleWord().MatchString(rest[len(found[0]):]) {
		return Figure{}, false
	}
	if partOfPeriod().MatchString(left) {
		return Figure{}, false
	}
	if name == "half" {
		f := proportion(at, at+len(name), 0.5, Percent)
		alone := right == "" || right == "." || at == 0 && right[0] == ' ' && !idiom().MatchString(right)
		f.Weak = !alone && !sure(right)
		return f, true
	}
	found := fraction().FindStringSubmatch(rest)
	if found == nil {
		return Figure{}, false
	}
	// "A third plant" and "in three quarters" are no fractions.
	right = rest[len(found[0]):]
	closed := right == "" || strings.ContainsRune(".,;", rune(right[0]))
	if found[2] == " " && (idiom().MatchString(right) || !followsQuantity().MatchString(right) && (!closed || !strings.HasSuffix(left, "by "))) || strings.HasPrefix(right, "-") {
		return Figure{}, false
	}
	part := strings.ToLower(found[3])
	above, _ := belowHundred(found[1])
	below := max(map[string]int{"half": 2, "quarter": 4}[part], slices.Index(ordinals, part)+1)
	return proportion(at, at+len(found[0]), max(above, 1)/float64(below), Percent), above < float64(below)
}

var japaneseProportions = []struct {
	word  string
	value float64
	unit  Unit
}{{"倍増", 2, times}, {"半減", 0.5, times}, {"半分", 0.5, Percent}, {"半数", 0.5, Percent}}

func inJapaneseProportion(text string, at int) (Figure, bool) {
	rest := text[at:]
	for _, p := range japaneseProportions {
		// In 3倍増 the figure is the 3, and 半減期 is a half-life.
		if strings.HasPrefix(rest, p.word) && (at == 0 || !isDigit(text[at-1])) && !strings.HasPrefix(rest, "半減期") {
			return proportion(at, at+len(p.word), p.value, p.unit), true
		}
	}
	if !strings.Contains(rest[:min(len(rest), 12)], "分の") {
		return Figure{}, false
	}
	found := kanjiFraction().FindStringSubmatch(rest)
	if found == nil {
		return Figure{}, false
	}
	value := func(written string) float64 {
		if isDigit(written[0]) {
			number, _ := parseDigits(written)
			return number
		}
		return float64(strings.Index(kanjiDigits+"十", written) / len("一"))
	}
	above, below := value(found[2]), value(found[1])
	return proportion(at, at+len(found[0]), above/below, Percent), above < below
}

// bearsOut reports whether the passages give a proportion in words, as a
// percentage, or as two figures: "from 100 to 200" bears out "doubled".
func (e *Evidence) bearsOut(f Figure) bool {
	fits := func(value float64) bool {
		bound := f.bound
		if f.Unit == times && f.Value < 1 { // "more than halved" is less than half
			bound = -bound
		}
		if bound != 0 {
			return (value-f.Value)*float64(bound) >= 0 && value > f.Value/2 && value < f.Value*2
		}
		return math.Abs(value-f.Value) <= f.Value/20
	}
	comparable := func(held Figure) bool {
		return !held.Weak && !held.worded && held.Value > 0 && held.Unit != month && held.Unit != quarter && !isYear(held.Value, held.Text)
	}
	return slices.ContainsFunc(e.results, fits) || slices.ContainsFunc(e.figures, func(held Figure) bool {
		switch {
		case held.worded:
			return Same(held.Value, f.Value) && held.bound*f.bound >= 0 && held.trend*f.trend >= 0
		case held.Unit == f.Unit && held.trend*f.trend >= 0 && fits(held.Value):
			return true
		case held.Unit == Percent && f.Unit == times && !held.level && held.trend != 0 && fits(1+float64(held.trend)*math.Abs(held.Value)):
			return true
		}
		return comparable(held) && slices.ContainsFunc(e.figures, func(base Figure) bool {
			// What went from 100 to 200 did not halve.
			against := f.Unit == times && (base.level || held.origin)
			// Two percentages are of different things, unless one grew from the other.
			unrelated := held.ratio() && (f.Unit != times || !base.origin)
			return comparable(base) && base.Unit == held.Unit && base.Value != held.Value && !against && !unrelated && fits(held.Value/base.Value)
		})
	})
}
