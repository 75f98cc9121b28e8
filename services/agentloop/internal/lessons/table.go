package lessons

import (
	"slices"
	"strings"
)

func isRow(l line) bool { return l.prose() && strings.HasPrefix(l.text, "|") }

func isTable(lines []line) bool {
	return len(lines) > 1 && isRow(lines[0]) && isRow(lines[1]) && strings.Trim(lines[1].text, "|-: ") == ""
}

// table makes a lesson of each row, if a column is named as a lesson's parts
// are. Any other table is one lesson.
func (r *reader) table(lines []line, place Lesson) {
	names := cells(lines[0])
	if !slices.ContainsFunc(names, func(name string) bool { return roleOf(name) >= triggerRole }) {
		if place.lines = lines; len(place.above) < 2 && roleOf(names[0]).isBookkeeping() {
			r.pass(lines, "an index or a legend")
		} else {
			r.add(place)
		}
		return
	}
	before, end := len(r.lessons), 2
	place.intro = slices.Concat(place.intro, lines[:2])
	for ; end < len(lines) && isRow(lines[end]); end++ {
		place.lines, place.told = lines[end:end+1], nil
		for i, cell := range cells(lines[end]) {
			if i < len(names) {
				place.told = append(place.told, labelled(names[i], cell))
			}
		}
		r.add(place)
	}
	if len(r.lessons) == before {
		r.pass(lines[:2], "an empty table")
	}
	r.add(Lesson{lines: lines[end:], above: place.above})
}

func cells(row line) []string {
	const escaped = "\x00"
	found := strings.Split(strings.TrimSuffix(strings.ReplaceAll(row.text, `\|`, escaped)[1:], "|"), "|")
	for i, cell := range found {
		found[i] = strings.TrimSpace(strings.ReplaceAll(cell, escaped, "|"))
	}
	return found
}

func labelled(label, value string) line {
	return line{raw: label + ": " + value, text: label + ": " + value, label: label, value: value, role: roleOf(label)}
}
