package casefile

import (
	"cmp"
	"errors"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// ErrNoTitle says that a text file is no case.
var ErrNoTitle = errors.New("it has no title")

// Parse reads a case in either language. It fails only if content is not text
// or has no title.
func Parse(content []byte) (Case, error) {
	return new(parser).parse(content)
}

func (p *parser) parse(content []byte) (Case, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return Case{}, err
	}
	lines := unwrap(strings.Split(printable(text), "\n"))
	p.lines = p.readFrontMatter(lines)
	p.skipped = len(lines) - len(p.lines)
	p.fences = newFenceFinder(p.lines)
	for p.next < len(p.lines) {
		p.next++
		p.read(scan(p.lines[p.next-1]))
	}
	return p.finish()
}

type parser struct {
	result Case
	lines  []string
	next   int
	fences fenceFinder
	// section is noLabel until the first heading below the title.
	section label
	// owner is the trigger or lesson line that later lines may add to.
	owner line
	// wrapping says that the line before was owner's text.
	wrapping bool

	// frontTitle is the front matter's, which serves if the body has none.
	frontTitle string
	trigger    []string
	// lessons holds the lines of each Do and each Don't.
	lessons map[label][][]string
	pattern []string
	// code is what the artifact section has inside fences, and prose the rest.
	code, prose []string

	// skipped counts the file's lines before lines.
	skipped int
	// sightings are gathered only when watching.
	watching  bool
	sightings []sighting
}

// number returns the number of the line being read.
func (p *parser) number() int { return p.skipped + p.next }

func (p *parser) watch(l line, number int, taken bool) {
	if p.watching && l.text != "" {
		p.sightings = append(p.sightings, sighting{l, number, taken})
	}
}

func (p *parser) read(l line) {
	number, taken := p.number(), true
	l = p.asLesson(l)
	if p.addToOwner(l) {
		p.watch(l, number, false)
		return
	}
	p.owner, p.wrapping = line{}, false
	switch {
	case l.fence != "":
		p.readFence(l)
		return
	case p.readRow(l):
		return
	case l.label.isSection() && (p.result.Title != "" || l.level != 1 || l.value == ""):
		p.section = l.label
		p.skipUnderline(l)
		if l.value != "" {
			p.keep(l.value)
		}
	case p.readTitle(l):
	case l.label.isLesson():
		p.owner, p.wrapping = l, true
		p.addLesson(l.label, l.value)
	case p.isField(l) && p.setField(l.label, l.value):
		if l.label == triggerLabel {
			p.owner, p.wrapping = l, true
		}
	case l.level > 0:
		p.section = patternLabel
		p.keep(l.raw)
		taken = false
	case p.section == noLabel && isTableFrame(l.text):
	default:
		p.keep(unescape(l.raw))
		taken = false
	}
	p.watch(l, number, taken)
}

// isTableFrame finds the rule of a table of fields, and an empty row above it.
func isTableFrame(text string) bool {
	return strings.HasPrefix(text, "|") && strings.Trim(text, "|-: ") == ""
}

// readTitle takes the first heading, underlined line or "Case:" line.
func (p *parser) readTitle(l line) bool {
	if p.result.Title != "" || l.text == "" || p.section != noLabel && l.level != 1 {
		return false
	}
	switch {
	case l.label == titleLabel:
		p.result.Title = l.value
		p.skipUnderline(l)
	case p.frontTitle != "":
		return false
	case l.level == 1, l.label == noLabel && (l.level > 1 || !l.bullet && p.skipUnderline(l)):
		p.result.Title = l.text
	default:
		return false
	}
	return true
}

func (p *parser) skipUnderline(l line) bool {
	if l.level > 0 || p.next == len(p.lines) || !isRule(strings.TrimSpace(p.lines[p.next])) {
		return false
	}
	p.next++
	return true
}

// isField asks for more than a colon below the header, where a sentence may
// well begin with "Context:".
func (p *parser) isField(l line) bool {
	plainlyMeant := l.label == pinnedLabel || (l.label == guardLabel || l.label == proposedLabel) && strings.HasPrefix(l.value, "`")
	return l.label.isField() && (p.section == noLabel || l.emphasis || l.level > 0 || plainlyMeant)
}

func (p *parser) keep(text string) {
	if p.section == artifactLabel {
		p.prose = append(p.prose, text)
	} else {
		p.pattern = append(p.pattern, text)
	}
}

func (p *parser) finish() (Case, error) {
	c := p.result
	if c.Title = cmp.Or(c.Title, p.frontTitle); c.Title == "" {
		return Case{}, ErrNoTitle
	}
	c.Trigger = joinWrapped(p.trigger)
	c.Do, c.Dont = p.lessonsOf(doLabel), p.lessonsOf(dontLabel)
	c.Pattern, c.Artifact = joinBlock(p.pattern), joinBlock(p.code)
	if prose := joinBlock(p.prose); c.Artifact == "" {
		c.Artifact = prose
	} else if prose != "" {
		c.Pattern = joinBlock([]string{c.Pattern, "", prose})
	}
	return c, nil
}

// joinBlock joins lines, less the blank ones at either end.
func joinBlock(lines []string) string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}
