package lessons

// splitItems cuts lines into list items, paragraphs and labelled records.
func splitItems(lines []line) [][]line {
	var items [][]line
	var open item
	for _, l := range lines {
		if l.blank() && len(items) == 0 {
			continue
		}
		if len(items) == 0 || !open.takes(l) {
			items, open = append(items, nil), item{first: l, seen: map[role]bool{}}
		}
		items[len(items)-1] = append(items[len(items)-1], l)
		if open.gap = l.blank(); !open.gap {
			open.last, open.seen[l.role] = l, true
		}
	}
	return items
}

// item is what is known of the item being read.
type item struct {
	first, last line
	seen        map[role]bool
	// gap says that a blank line came last.
	gap bool
}

func (it item) takes(l line) bool {
	record := it.first.role != noRole
	switch {
	case l.blank():
		return true
	case !it.first.speaks(), l.rule, it.last.rule:
		return it.first.comment && l.comment
	case l.code, l.comment, l.indent >= it.first.indent+2:
		return true
	case isRow(l) || isRow(it.first):
		return isRow(l) && isRow(it.last) && !it.gap || !isRow(it.first) && (record || it.first.bullet)
	case l.role != noRole && record:
		return l.role != it.first.role || l.role.isBookkeeping() && fold(l.label) != fold(it.first.label)
	case l.role != noRole:
		// "- Rule: …" completes the item before it, but "- Mistake: …" opens one.
		return l.role >= doRole && !it.seen[l.role] && it.first.bullet || !l.bullet && (it.first.bullet || !it.gap)
	case record && !it.first.bullet:
		return it.first.role != trackingRole
	case l.bullet:
		return record && (l.label != "" && len(it.seen) > 1 || it.last.value == "" && it.last.role != noRole)
	}
	return !it.gap && !readHeading(l.text).marked || it.first.bullet && it.last.value == ""
}
