package casefile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most bytes that a label takes with its decoration, and that a bullet takes.
const maxLabel, maxBullet = 96, 16

var (
	bulletMark = regexp.MustCompile(`^(?:[-•・･‣◦●○▪–－—−·∙→＊①-⑳\x{f0b7}]|[*+ーo?][\s\p{Zs}]|\d{1,3}[.)] |[0-9０-９]{1,2}[．）])(?: ?\[[ xX]\] )?`)
	numbering  = regexp.MustCompile(`^[0-9０-９]{1,2}[.)．）] *`)
	bareOrder  = regexp.MustCompile(`^(?i:(don['’]?t|do not|never|avoid)|do|always) +`)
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
	// name is the label as it was typed, known or not.
	name string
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
	if strings.HasPrefix(l.text, commentOpener) && !strings.Contains(l.text, commentCloser) {
		l.fence = commentOpener
		return l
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

// isStructure reports whether the line could be taken for more than text.
func (l line) isStructure() bool {
	return l.level > 0 || l.label != noLabel || l.fence != ""
}

// needsEscape reports whether a line of free text is written behind a
// backslash. One that already looks escaped is, so that reading can undo it.
func needsEscape(raw string) bool {
	return scan(strings.TrimLeft(raw, `\`)).isStructure()
}

// isSubheading reports whether a line is a heading that lies within a section, and so needs no escape.
func isSubheading(raw string) bool {
	l := scan(raw)
	return l.level > 2 && l.label == noLabel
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
