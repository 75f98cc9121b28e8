package lessons

import "slices"

// reflections cuts a reflection log into its entries, and returns what comes
// before them too. An entry opens with a date and a task, in either order.
func reflections(lines []line) (before []line, entries [][]line) {
	var starts []int
	for i, l := range lines {
		if l.role != taskRole || l.bullet || l.indent > 3 {
			continue
		}
		start, previous, next := i, neighbour(lines, i, -1), neighbour(lines, i, 1)
		switch {
		case previous >= 0 && (lines[previous].role == dateRole || lines[previous].level > 0 && readHeading(lines[previous].text).date != ""):
			start = previous
		case next >= 0 && lines[next].role == dateRole, fold(l.label) == "taskref":
		default:
			continue
		}
		if above := neighbour(lines, start, -1); above >= 0 && lines[start].level == 0 && lines[above].level > 1 {
			start = above
		}
		if len(starts) == 0 || start > starts[len(starts)-1] {
			starts = append(starts, start)
		}
	}
	// Where other lessons have headings of their own, the outline knows better.
	if len(starts) == 0 || lines[starts[0]].level > 0 && !slices.ContainsFunc(starts, func(i int) bool { return lines[i].level == 0 }) ||
		!slices.ContainsFunc(lines, func(l line) bool { return l.role >= doRole || fold(l.label) == "taskref" && l.value == "" }) {
		return lines, nil
	}
	for i, start := range starts {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		entry := lines[start:end]
		// A heading after the closing rule belongs to what follows.
		for last := trim(entry); len(last) > 1 && last[len(last)-1].level > 0 && !isPart(last[len(last)-1]); last = trim(entry) {
			entries = append(entries, entry[len(last)-1:])
			entry = entry[:len(last)-1]
		}
		entries = append(entries, entry)
	}
	return lines[:starts[0]], entries
}

// neighbour returns the index of the nearest line that is not blank, or -1.
func neighbour(lines []line, from, step int) int {
	for i := from + step; 0 <= i && i < len(lines); i += step {
		if !lines[i].blank() {
			return i
		}
	}
	return -1
}
