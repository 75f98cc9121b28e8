package lessons

import (
	"slices"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var leadsIn = lazy.Regexp(`(?i)^(?:these|things|lessons|notes|learnings)\b|\b(?:below|the following)\b|以下`)

// section is a heading and all that lies under it. The root has no heading.
type section struct {
	head line
	heading
	// lines run from the heading to the end of the last child, and body to the first.
	lines, body []line
	children    []*section
}

func outline(lines []line) *section {
	root := &section{lines: lines}
	root.fill(lines)
	return root
}

func (s *section) fill(lines []line) {
	start := slices.IndexFunc(lines, func(l line) bool { return l.level > 0 })
	if s.body = lines; start < 0 {
		return
	}
	for s.body = lines[:start]; start < len(lines); {
		child := &section{head: lines[start], heading: readHeading(lines[start].text)}
		end := start + 1
		for end < len(lines) && child.holds(lines[end]) {
			end++
		}
		child.lines = lines[start:end]
		child.fill(child.lines[1:])
		s.children, start = append(s.children, child), end
	}
}

// holds lets a log's entry keep parts that are headed at its own level.
func (s *section) holds(l line) bool {
	return l.level == 0 || l.level > s.head.level || s.marked && l.level == s.head.level && isPart(l)
}

// isPart reports whether a heading names a part of a lesson, such as its cause.
func isPart(l line) bool {
	return l.role != noRole && l.value == "" && !pluralHeading[fold(l.text)]
}

var pluralHeading = map[string]bool{"lessons": true, "lessonslearned": true, "learnings": true, "rules": true, "notes": true}

// visit finds the lessons in a section. place holds what lies above it.
func (r *reader) visit(s *section, place Lesson) {
	own := s.lines[:len(s.lines)-s.childLines()]
	switch cause := s.aboutTheFile(); {
	case cause != "" && s.hasOnlyParts():
		r.pass(s.lines, cause)
		return
	case cause != "":
		r.pass(own, cause)
	case s.isLesson():
		place.lines = s.lines
		r.add(place)
		return
	default:
		if s.head.level > 0 {
			place.above = append(slices.Clip(place.above), s.head)
		}
		before := len(r.lessons)
		defer func() {
			if len(r.lessons) == before && s.head.level > 0 {
				r.pass(own[:1], "a heading over no lesson")
				r.pass(place.intro, "an introduction")
			}
		}()
		place.intro = r.list(s, place)
	}
	for _, child := range s.children {
		r.visit(child, place)
	}
}

func (s *section) childLines() (count int) {
	for _, child := range s.children {
		count += len(child.lines)
	}
	return count
}

// parts counts the children that are parts of a lesson. "Problem: …" beside
// "Fix: …" is one, but beside another "Problem: …" it is a lesson itself.
func (s *section) parts() (count int) {
	labels, worded := map[string]bool{}, 0
	for _, child := range s.children {
		if isPart(child.head) {
			count++
		} else if child.head.role != noRole && child.head.value != "" {
			labels[fold(child.head.label)] = true
			worded++
		}
	}
	if len(labels) == worded && count+worded > 1 {
		return count + worded
	}
	return count
}

func (s *section) isLabelled() bool {
	return slices.ContainsFunc(s.body, func(l line) bool { return l.role >= triggerRole && l.indent < 2 })
}

func (s *section) hasOnlyParts() bool { return s.parts() == len(s.children) }

// isLesson tells one lesson from a section that holds several.
func (s *section) isLesson() bool {
	parts, collection := s.parts(), s.isCollection()
	switch {
	case slices.ContainsFunc(s.children, func(child *section) bool { return child.marked && (child.id != "" || s.id == "") }):
		return false
	case s.head.level > 1 && firstValue(s.body, taskRole) != "" && (s.date != "" || !collection) && !repeatsOpening(trim(s.body)):
		return true
	case parts >= 2 && (parts*2 >= len(s.children) || !collection && isPart(s.children[0].head)):
		return true
	case collection:
		return parts > 0 && parts == len(s.children) && s.date != ""
	case s.id != "", parts > 0 && parts*2 >= len(s.children):
		return true
	}
	body := trim(s.body)
	switch {
	case len(s.children) > 0:
		stated := len(body) > 0 && claimWord().MatchString(s.title) && !slices.ContainsFunc(s.children, (*section).isLabelled)
		return stated || s.isLabelled() && s.head.level > 1
	case s.marked || s.isClaim() || len(body) == 0:
		return true
	case s.isLabelled():
		return !repeatsOpening(body)
	}
	if s.head.level == 1 || leadsIn().MatchString(body[0].text) {
		return !slices.ContainsFunc(body, func(l line) bool { return l.bullet })
	}
	return !body[0].bullet && !isSubheading(body[0]) || isFragment(body[0])
}

// repeatsOpening reports whether lines hold several records that open alike.
func repeatsOpening(lines []line) bool {
	first := lines[0]
	opens := first.role == dateRole || first.role == taskRole || first.role == problemRole || first.role == mistakeRole
	return opens && slices.ContainsFunc(lines[1:], func(l line) bool { return l.role == first.role && l.indent == first.indent })
}
