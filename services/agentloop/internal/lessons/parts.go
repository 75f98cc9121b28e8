package lessons

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// statement is a paragraph or a list's item, with the role of the part it is in.
type statement struct {
	role role
	text string
}

// statements joins wrapped lines, and leaves out code, tables and labels.
func (l Lesson) statements() []statement {
	var all []statement
	// part is the latest labelled line, and section the latest heading.
	var part, section, previous line
	for _, one := range slices.Concat(l.told, []line{{}}, l.lines) {
		wraps := previous.prose() && previous.level == 0 && previous.value != "" && !one.bullet && one.role == noRole
		// An item that ends in a colon says little without the first one under it.
		wraps = wraps || previous.bullet && one.bullet && one.indent > previous.indent && one.role == noRole && strings.HasSuffix(previous.value, ":")
		afterGap := !previous.speaks()
		if previous = one; !one.prose() || isRow(one) {
			previous = line{}
			continue
		}
		text := one.text
		switch {
		case one.level > section.level && section.level > 0 && section.role == doRole && one.role == noRole:
			// Under "Guidance", each heading is a rule and its text the detail.
			all, part = append(all, statement{doRole, readHeading(text).title}), line{level: one.level, role: detailRole}
			continue
		case one.level > 0:
			if part, section, text = one, one, one.value; one.role == noRole {
				continue
			}
		case one.role != noRole && (part.level == 0 || !one.bullet || part.role < triggerRole):
			part, text, wraps = one, one.value, false
		case one.number == 0, one.label != "" && one.value == "" && !one.bullet && part.level == 0:
			part, wraps = line{}, false
		case part.level == 0 && (one.bullet && part.bullet && one.indent <= part.indent || afterGap && !one.bullet && part.value != ""),
			part.level == 0 && part.role.isBookkeeping() && part.value != "":
			part, wraps = section, false
		}
		switch text = plain(text); {
		case wraps && len(all) > 0 && len(all[len(all)-1].text) < maxStatement:
			all[len(all)-1].text = joinWrapped(all[len(all)-1].text, text)
		case text != "":
			all = append(all, statement{part.role, text})
		}
	}
	return all
}

// joinWrapped puts no space into Japanese.
func joinWrapped(first, second string) string {
	last, _ := utf8.DecodeLastRuneInString(first)
	if last >= '\u3000' {
		return first + second
	}
	return first + " " + second
}

// texts returns what is said in the first of the roles that has anything.
func texts(all []statement, roles ...role) []string {
	for _, wanted := range roles {
		var found []string
		for _, s := range all {
			if s.role == wanted {
				found = append(found, s.text)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func firstText(all []statement, roles ...role) string {
	if found := texts(all, roles...); len(found) > 0 {
		return unquote(found[0])
	}
	return ""
}

func firstValue(lines []line, wanted role) string {
	if at := slices.IndexFunc(lines, func(l line) bool { return l.role == wanted }); at >= 0 {
		return unquote(lines[at].value)
	}
	return ""
}

func unquote(text string) string {
	for _, marks := range [][2]string{{`"`, `"`}, {"“", "”"}, {"「", "」"}, {"'", "'"}} {
		rest, opened := strings.CutPrefix(text, marks[0])
		if inside, closed := strings.CutSuffix(rest, marks[1]); opened && closed && !strings.Contains(inside, marks[1]) {
			return inside
		}
	}
	return text
}
