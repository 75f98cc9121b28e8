// Package lessons finds the lessons in the Markdown files that teams keep for
// their agents: one lesson with front matter, a running list, a log with IDs,
// or a reflection log.
//
// Where a lesson begins and ends depends only on its own lines and the headings
// above it, so a file that grows gives its old lessons again, with the same keys.
package lessons

import (
	"cmp"
	"slices"
	"strings"
)

// Lesson is one lesson, as it stands in its file.
type Lesson struct {
	// lines hold all of it: front matter, heading and body.
	lines []line
	// told holds what front matter or a table's row says, as labelled lines.
	told []line
	// above holds the headings that it lies under, outermost first.
	above []line
	// intro is what those headings say to all their lessons.
	intro []line
}

// Line returns the number of the lesson's first line.
func (l Lesson) Line() int { return l.lines[0].number }

// Passed is a run of lines that holds no lesson.
type Passed struct {
	Line, EndLine int
	// Cause says what the lines are instead, like "a template".
	Cause string
}

type reader struct {
	lessons []Lesson
	passed  []Passed
}

// Read takes a file's text apart. Every line that says anything is in a lesson,
// in a heading above one, or in a run that is passed over.
func Read(text string) ([]Lesson, []Passed) {
	var r reader
	raws := strings.Split(colourCode().ReplaceAllString(text, ""), "\n")
	front, told := frontMatter(raws)
	body := scanAll(raws, len(front))
	if isOneLesson(told, body) {
		r.add(Lesson{lines: slices.Concat(front, body), told: told})
		return r.lessons, r.passed
	}
	r.pass(front, "the file's front matter")
	before, entries := reflections(body)
	r.visit(outline(before), Lesson{})
	for _, entry := range entries {
		r.add(Lesson{lines: entry})
	}
	slices.SortStableFunc(r.passed, func(a, b Passed) int { return cmp.Compare(a.Line, b.Line) })
	return r.lessons, r.passed
}

func (r *reader) add(lesson Lesson) {
	whole := lesson.lines
	if lesson.lines = trim(whole); len(lesson.lines) == 0 {
		r.pass(whole, "a comment")
		return
	}
	if cause := lesson.filler(); cause != "" {
		r.pass(whole, cause)
		return
	}
	first := slices.IndexFunc(whole, line.speaks)
	r.pass(whole[:first], "a comment")
	r.pass(whole[first+len(lesson.lines):], "a comment")
	r.lessons = append(r.lessons, lesson)
}

func (r *reader) pass(lines []line, cause string) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.blank() || l.rule })
	if len(lines) == 0 {
		return
	}
	first, last := lines[0].number, lines[len(lines)-1].number
	if n := len(r.passed) - 1; n >= 0 && r.passed[n].Cause == cause && r.passed[n].EndLine == first-1 {
		r.passed[n].EndLine = last
		return
	}
	r.passed = append(r.passed, Passed{first, last, cause})
}

// trim drops the blank lines, rules and comments at either end.
func trim(lines []line) []line {
	for len(lines) > 0 && !lines[0].speaks() {
		lines = lines[1:]
	}
	for len(lines) > 0 && !lines[len(lines)-1].speaks() {
		lines = lines[:len(lines)-1]
	}
	return lines
}
