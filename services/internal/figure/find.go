package figure

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	decimalComma = lazy.Regexp(`^(\d{1,3},\d\d?)(?:$|[^\d,]|, )`)
	dottedGroups = lazy.Regexp(`^[1-9]\d{0,2}(?:\.\d{3}){2,}$`)
	digits       = lazy.Regexp(`^(?:\d{1,3}(?:,\d\d)+,\d{3}\b|\d{1,3}(?:[,\x{202f}]\d{3})+|\d+)?(?:\.\d+)*`)
	sign         = lazy.Regexp(`(?:(?:^|[^\dA-Za-z%)\-億万円年月])(-)|([▲△] ?|マイナス|\bminus ))(?:[A-Z]{0,2}[$¥€£])?$`)
	exponent     = lazy.Regexp(`^[⁰¹²³⁴-⁹]{1,2}`)
	label        = lazy.Regexp(`(?:[A-Za-z_]|[A-Z]{2}-)$`)
	period       = lazy.Regexp(`(?:^|[^A-Za-z])(?:FY|CY|[QHx]|USD|JPY|EUR|GBP)$`)
	rangeGap     = lazy.Regexp(`^ ?(?:-|~|to|and|or|から) ?[$¥€£]?$`)
)

// Find returns the figures of a text, in order.
func Find(whole string) []Figure {
	// No figure is longer, and without this a pattern may run to the end of the text from every digit.
	const reach = 256
	var figures []Figure
	for at := 0; at < len(whole); {
		text := whole[:min(len(whole), at+reach)]
		f, found := figureAt(text, at)
		if !found {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		if !f.worded {
			f.readYear(text)
			f.readUnit(text)
		}
		floor := 0
		if len(figures) > 0 {
			floor = figures[len(figures)-1].End
		}
		f.readSign(text, floor)
		f.readTrend(text)
		f.readBound(text)
		f.Text, at = text[f.Start:f.End], f.End
		if len(figures) > 0 {
			figures[len(figures)-1].lend(f, text)
		}
		figures = append(figures, f)
	}
	return figures
}

func figureAt(text string, at int) (Figure, bool) {
	if f, found := inProportion(text, at); found {
		return f, true
	}
	switch {
	case text[at] >= utf8.RuneSelf:
		return inKanji(text, at)
	case !nextIsLetter(text[at:]):
		return inDigits(text, at)
	case at > 0 && nextIsLetter(text[at-1:]):
		return Figure{}, false
	}
	return inEnglish(text, at)
}

// Without returns text with a space for each figure that is surely one.
func Without(text string) string {
	var out strings.Builder
	done := 0
	for _, f := range Find(text) {
		if !f.Weak {
			out.WriteString(text[done:f.Start] + " ")
			done = f.End
		}
	}
	return out.String() + text[done:]
}

// before returns the little of text that can bear on a figure at this place.
func before(text string, at int) string { return text[max(0, at-24):at] }

func inDigits(text string, at int) (Figure, bool) {
	if c := text[at]; !isDigit(c) && (c != '.' || at > 0 && !strings.ContainsRune(" ($-", rune(text[at-1]))) {
		return Figure{}, false
	}
	written := digitsAt(text[at:])
	if written == "" {
		return Figure{}, false
	}
	if dottedGroups().MatchString(written) {
		written = strings.ReplaceAll(written, ".", ",")
	}
	// Of 1.2.3 or 2024.3.31, each part is a figure.
	if strings.Count(written, ".") > 1 || isDigit(text[at]) && at > 1 && text[at-1] == '.' && isDigit(text[at-2]) {
		if written, _, _ = strings.Cut(written, "."); written == "" {
			return Figure{}, false
		}
	}
	f := Figure{Start: at, End: at + len(written), scale: 1}
	f.Value, f.step = parseDigits(written)
	if found := decimalComma().FindStringSubmatch(text[at:]); found != nil && !strings.HasSuffix(text[:at], ",") {
		f.End = at + len(found[1])
		f.Value, f.step = parseDigits(strings.Replace(found[1], ",", ".", 1))
	}
	f.Weak = label().MatchString(before(text, at)) && !period().MatchString(before(text, at))
	f.readPower(text)
	f.readGroups(text)
	f.readMyriads(text)
	f.readDecimalWords(text)
	f.readBrackets(text)
	return f, true
}

// readPower reads 10²⁵. After another number, raised digits are more likely a footnote's.
func (f *Figure) readPower(text string) {
	if text[f.Start:f.End] != "10" {
		return
	}
	if written := exponent().FindString(text[f.End:]); written != "" {
		power, _ := strconv.Atoi(norm.NFKC.String(written)) // two digits at most
		f.Value, f.step, f.End = math.Pow10(power), math.Pow10(power), f.End+len(written)
	}
}

func digitsAt(text string) string {
	written := digits().FindString(text)
	if rest := text[len(written):]; rest != "" && isDigit(rest[0]) { // 1,2345 is two numbers
		return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	}
	return written
}

func parseDigits(written string) (value, step float64) {
	value, _ = strconv.ParseFloat(strings.NewReplacer(",", "", string(GroupSpace), "").Replace(written), 64) // too large is infinite, and equals nothing
	_, decimals, _ := strings.Cut(written, ".")
	return value, math.Pow10(-len(decimals))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (f *Figure) readSign(text string, floor int) {
	start := max(0, f.Start-24)
	at := sign().FindStringSubmatchIndex(text[start:f.Start])
	if at == nil {
		return
	}
	mark := start + max(at[2], at[4])
	// A dash straight after a figure makes a range.
	if mark < floor || at[2] >= 0 && floor > 0 && mark == floor {
		return
	}
	f.Start, f.Value = mark, -f.Value
	for i := range f.others {
		f.others[i].Value = -f.others[i].Value
	}
}

// lend lets the start of a range be read in the scale of its end.
func (f *Figure) lend(next Figure, text string) {
	if f.bare() && !next.bare() && !next.worded && !isYear(f.Value, f.Text) && rangeGap().MatchString(text[f.End:next.Start]) {
		f.others = append(f.others, f.scaled(next))
	}
}
