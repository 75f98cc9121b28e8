package lessons

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// subLevel lies below every level that # marks can give.
const subLevel = 7

// maxLeading is how many paragraphs an introduction may have.
const maxLeading = 4

var subheading = lazy.Regexp(`^(?:\*\*[^*]+\*\*[:：]?|【[^】]+】|[■□◆◇▼].+)$`)

// list finds the lessons in the body of a section that is not itself one. It
// returns the introduction that the section's children share.
func (r *reader) list(s *section, place Lesson) []line {
	body, nested := s.body, []line(nil)
	if s.head.level < subLevel {
		body, nested = cutAtSubheadings(body)
	}
	items, before := splitItems(body), len(r.lessons)
	for i, item := range items {
		place.lines = item
		lines := trim(item)
		// Paragraphs lead in if a list or a heading comes after them, and no lesson before.
		leads := func() bool {
			return len(r.lessons) == before && (len(s.children)+len(nested) > 0 ||
				slices.ContainsFunc(items[i+1:min(len(items), i+maxLeading)], func(next []line) bool { return next[0].bullet || isRow(next[0]) }))
		}
		switch {
		case len(lines) == 0:
			r.pass(item, "a comment")
		case isTable(lines):
			r.table(item, place)
		case lines[0].bullet, slices.ContainsFunc(lines, func(l line) bool { return l.role >= triggerRole && l.role != detailRole }):
			r.add(place)
		case s.head.level < 2 && len(r.lessons) == before && (introduces(lines) || s.isCollection() && leads()):
			r.pass(item, "an introduction")
		case leads():
			place.intro = slices.Concat(place.intro, item)
		default:
			r.add(place)
		}
	}
	for _, child := range outline(nested).children {
		r.visit(child, place)
	}
	return place.intro
}

// cutAtSubheadings returns the lines before the first subheading, and the rest
// with each made a heading. Within a record, "Notes:" is only one more label.
func cutAtSubheadings(lines []line) (before, nested []line) {
	lines = slices.Clone(lines)
	first, inRecord := len(lines), false
	for i, l := range lines {
		opensList := l.prose() && !l.bullet && l.indent == 0 && l.role == noRole && l.label != "" && l.value == ""
		if isSubheading(l) || opensList && !inRecord {
			first = min(first, i)
			lines[i].level, lines[i].text = subLevel, strings.Trim(plain(l.text), "■□◆◇▼:： \u3000")
		}
		inRecord = inRecord && !l.rule || l.role != noRole
	}
	return lines[:first], lines[first:]
}

// isSubheading finds what people write for a heading without # marks.
func isSubheading(l line) bool {
	if !l.prose() || l.bullet || l.indent > 0 || l.role != noRole {
		return false
	}
	h := readHeading(l.text)
	return subheading().MatchString(l.text) || h.id != "" || h.date != "" && h.title == ""
}

// isFragment reports whether a list's item is too little to be a lesson alone.
func isFragment(l line) bool {
	const fewWords, fewLetters = 3, 12
	if endsSentence(l.text) || l.label != "" || claimWord().MatchString(l.text) {
		return false
	}
	if letters := utf8.RuneCountInString(l.text); letters*2 < len(l.text) {
		return letters <= fewLetters
	}
	return len(strings.Fields(l.text)) <= fewWords
}
