package casefile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most bytes that a label takes with its decoration, and that a bullet takes.
const maxLabel, maxBullet = 96, 5

var (
	bulletMark = regexp.MustCompile(`^(?:[-•・･‣◦●○▪–－]|[*+][\s\p{Zs}]|\d{1,3}[.)] )`)
	numbering  = regexp.MustCompile(`^\d{1,2}[.)] *`)
)

// line is one line of a file, taken apart without regard to its neighbours.
type line struct {
	raw    string
	indent int
	// level counts a heading's # marks.
	level  int
	bullet bool
	// text follows the heading or bullet mark.
	text  string
	label label
	// value follows the label.
	value string
	// emphasis says that the label is bold or italic.
	emphasis bool
	// fence is the run of marks that opens a code block, whose language is value.
	fence string
}

func scan(raw string) line {
	text := strings.TrimLeftFunc(raw, unicode.IsSpace)
	l := line{raw: raw, indent: len(raw) - len(text), text: strings.TrimSpace(text)}
	if l.text == "" || strings.HasPrefix(raw, `\`) {
		return l
	}
	if strings.HasPrefix(l.text, "```") || strings.HasPrefix(l.text, "~~~") {
		if info := strings.TrimLeft(l.text, l.text[:1]); l.text[0] == '~' || !strings.Contains(info, "`") {
			l.fence, l.value = l.text[:len(l.text)-len(info)], strings.TrimSpace(info)
			return l
		}
	}
	afterMarks := strings.TrimLeft(l.text, "#＃")
	marks := utf8.RuneCountInString(l.text[:len(l.text)-len(afterMarks)])
	if marks > 0 {
		l.readLabel(numbering.ReplaceAllString(strings.TrimSpace(afterMarks), ""))
		// Without a space, #include and #402 are no headings.
		if first, _ := utf8.DecodeRuneInString(afterMarks); l.label != noLabel || unicode.IsSpace(first) || first >= utf8.RuneSelf {
			l.level, l.text = marks, strings.TrimSpace(afterMarks)
		}
		return l
	}
	if mark := bulletMark.FindString(l.text[:min(len(l.text), maxBullet)]); mark != "" && !isRule(l.text) {
		l.bullet, l.text = true, strings.TrimSpace(l.text[len(mark):])
	}
	l.readLabel(l.text)
	return l
}

// readLabel reads "Label: value" with any emphasis, or a label by itself.
func (l *line) readLabel(text string) {
	opener := text[:len(text)-len(strings.TrimLeft(text, "*_"))]
	name, value := text[len(opener):], ""
	colon := strings.IndexAny(name[:min(len(name), maxLabel+len("："))], ":：")
	if colon >= 0 {
		_, width := utf8.DecodeRuneInString(name[colon:])
		name, value = name[:colon], name[colon+width:]
	}
	if len(name) > maxLabel || colon < 0 && l.bullet && opener == "" {
		return
	}
	if opener != "" && !strings.Contains(name, opener) {
		var closed bool
		if value, closed = strings.CutPrefix(strings.TrimSpace(value), opener); !closed {
			value = strings.TrimSuffix(value, opener)
		}
	}
	l.label, l.value, l.emphasis = labelOf[fold(name)], strings.TrimSpace(value), opener != ""
}

// isStructure reports whether the line could be taken for more than text.
func (l line) isStructure() bool {
	return l.level > 0 || l.label != noLabel || l.fence != ""
}

// needsEscape reports whether a line of free text is written behind a
// backslash. One that already looks escaped is, so that reading can undo it.
func needsEscape(raw string) bool {
	return scan(strings.TrimLeft(raw, `\`)).isStructure()
}

func unescape(raw string) string {
	if rest, escaped := strings.CutPrefix(raw, `\`); escaped && needsEscape(rest) {
		return rest
	}
	return raw
}

// isRule reports whether text is a horizontal rule or a heading's underline.
func isRule(text string) bool {
	return len(text) >= 3 && (strings.Trim(text, "-") == "" || strings.Trim(text, "=") == "")
}

// fenceFinder finds where code blocks close. It remembers searches that
// failed, so a file full of unclosed fences is still read in linear time.
type fenceFinder struct {
	lines    []string
	unclosed map[string]bool
}

func newFenceFinder(lines []string) fenceFinder {
	return fenceFinder{lines: lines, unclosed: map[string]bool{}}
}

// closer returns the index of the line that closes the fence opened at index.
// Calls must come in the file's order.
func (f fenceFinder) closer(index int, fence string) (int, bool) {
	for i := index + 1; i < len(f.lines) && !f.unclosed[fence]; i++ {
		if text := strings.TrimSpace(f.lines[i]); strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
			return i, true
		}
	}
	f.unclosed[fence] = true
	return 0, false
}
