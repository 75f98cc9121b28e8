package lessons

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// These files are scanned by line, not parsed as CommonMark, which has no ・
// bullets and lets one unclosed fence swallow every later lesson.
var (
	headingMark = lazy.Regexp(`^([#＃]{1,6})(?:[\s\p{Zs}]+|$)|^([#＃]{2,6})[^#＃]|^([#＃])[^\x00-\x7f]`)
	bulletMark  = lazy.Regexp(`^(?:[-*+–－][\s\p{Zs}]+|[-*+]$|[•・･‣◦●○▪①-⑳][\s\p{Zs}]*|\d{1,4}[.)][\s\p{Zs}]+|[0-9０-９]{1,4}[．）][\s\p{Zs}]*)(?:\[[ xX]\] +)?`)
	colourCode  = lazy.Regexp(`\x1b\[[0-9;]*m`)
	ruleMark    = lazy.Regexp(`^(?:(?:- ?){3,}|(?:\* ?){3,}|_{3,}|={3,}|[─━]{3,})$`)
	fenceMark   = lazy.Regexp("^(?:(`{3,})([^`]*)|(~{3,})(.*))$")
	labelMark   = lazy.Regexp(`^(?:(?:\*\*|__)([^*]{1,60}?)(?:[:：](?:\*\*|__)|(?:\*\*|__) ?(?:[:：]|[-–—] |$))|【([^】]{1,30})】[:：]?|([^:：*` + "`" + `]{1,60})[:：])[\s\p{Zs}]*`)
)

type line struct {
	number int
	raw    string
	// text follows the heading, bullet or quotation mark.
	text          string
	indent, level int
	bullet, rule  bool
	// code is set for a code block and its fences, and for front matter.
	code, front, comment bool
	// label comes before a colon or is a heading, and value is the rest.
	label, value string
	role         role
}

func (l line) blank() bool  { return !l.code && strings.TrimSpace(l.raw) == "" }
func (l line) speaks() bool { return strings.TrimSpace(l.raw) != "" && !l.rule && !l.comment }
func (l line) prose() bool  { return l.speaks() && !l.code }

func scan(number int, raw string) line {
	text := strings.TrimLeftFunc(raw, unicode.IsSpace)
	l := line{number: number, raw: raw, text: strings.ReplaceAll(strings.TrimSpace(text), "\u00a0", " ")}
	for _, space := range raw[:len(raw)-len(text)] {
		if l.indent++; space != ' ' {
			l.indent++
		}
	}
	if l.rule = ruleMark().MatchString(l.text); l.rule || l.text == "" {
		return l
	}
	if found := headingMark().FindStringSubmatch(l.text); found != nil && l.indent < 4 {
		marks := found[1] + found[2] + found[3]
		l.level, l.text = utf8.RuneCountInString(marks), strings.TrimSpace(strings.TrimSuffix(l.text[len(marks):], " "+marks))
	} else {
		l.text = strings.TrimLeft(l.text, "> ")
		mark := bulletMark().FindString(l.text)
		l.bullet, l.text = mark != "", l.text[len(mark):]
	}
	l.value = l.text
	if found := labelMark().FindStringSubmatch(l.text); found != nil {
		l.label, l.value = found[1]+found[2]+found[3], l.text[len(found[0]):]
	} else if l.level > 0 {
		l.label, l.value = l.text, ""
	}
	l.role = roleOf(l.label)
	return l
}

// scanAll scans the lines from an index on.
func scanAll(raws []string, from int) []line {
	var lines []line
	unclosed := map[string]bool{}
	for i := from; i < len(raws); i++ {
		end, code := blockEnd(raws, i, unclosed)
		if end < 0 {
			lines = append(lines, scan(i+1, raws[i]))
			underline(lines)
			continue
		}
		for ; i <= end; i++ {
			lines = append(lines, line{number: i + 1, raw: raws[i], text: strings.TrimSpace(raws[i]), code: code, comment: !code})
		}
		i = end
	}
	return lines
}

// blockEnd returns where the code block or comment that opens at start ends, or
// -1. Remembering what never closes keeps the search linear.
func blockEnd(raws []string, start int, unclosed map[string]bool) (end int, code bool) {
	text := strings.TrimSpace(raws[start])
	if strings.HasPrefix(text, "<!--") {
		for i := start; i < len(raws) && !unclosed["<!--"]; i++ {
			if _, after, closed := strings.Cut(raws[i], "-->"); closed && strings.TrimSpace(after) == "" {
				return i, false
			} else if closed {
				return -1, false
			}
		}
		unclosed["<!--"] = true
	}
	found := fenceMark().FindStringSubmatch(text)
	if found == nil {
		return -1, false
	}
	fence := found[1] + found[3]
	for i := start + 1; i < len(raws) && !unclosed[fence]; i++ {
		if rest, fenced := strings.CutPrefix(strings.TrimSpace(raws[i]), fence); fenced && strings.Trim(rest, fence[:1]) == "" {
			return i, true
		} else if fenced && !strings.Contains(rest, fence[:1]) {
			return start, true // The next block opens, so this one was left open.
		}
	}
	unclosed[fence] = true
	return start, true
}

// underline makes a heading of a lone line above the rule that ends lines.
func underline(lines []line) {
	n := len(lines) - 1
	if n < 1 || !lines[n].rule || n > 1 && lines[n-2].speaks() {
		return
	}
	above := &lines[n-1]
	level := map[byte]int{'=': 1, '-': 2}[lines[n].text[0]]
	if level > 0 && above.prose() && above.level == 0 && !above.bullet && above.role == noRole && !endsSentence(above.text) {
		above.level, above.role = level, roleOf(above.text)
	}
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune(".。!！", last)
}
