package casefile

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// setField reports false if the field is taken or the value does not suit it.
// The line is then kept as text.
func (p *parser) setField(field label, value string) bool {
	c := &p.result
	switch {
	case field == triggerLabel && len(p.trigger) == 0:
		p.trigger = []string{value}
	case value == "":
		return false
	case guardLabel <= field && field <= bannedLabel && isNothing(value):
	case field == dateLabel && c.Date == "":
		c.Date = Date(value)
	case field == domainLabel && c.Domain == "":
		c.Domain = Domain(value)
	case field == sourceLabel && c.Source == "":
		c.Source = value
	case field == guardLabel:
		c.Guards = append(c.Guards, insideCodeSpan(value))
	case field == proposedLabel:
		c.Proposed = append(c.Proposed, insideCodeSpan(value))
	case field == retiredLabel:
		if retired, plain := truthOf[foldValue(value)]; retired || !plain {
			c.Retired = value
		}
	case field == bannedLabel:
		c.Banned = append(c.Banned, listedPhrases(value)...)
	case field == typeLabel && Type(value) != 0:
		c.Type = Type(value)
	case field == pinnedLabel:
		pinned, ok := truthOf[foldValue(withoutAside(value))]
		c.Pinned = c.Pinned || pinned
		return ok
	default:
		return false
	}
	return true
}

// readRow takes several fields from one line, as in "Date: … | Domain: …". Only
// a date or a type may lead, because Format never puts free text there.
func (p *parser) readRow(l line) bool {
	if p.section != noLabel || l.label != dateLabel && l.label != typeLabel {
		return false
	}
	var fields []line
	for _, cell := range rowDivider().Split(l.text, -1) {
		field := scan(cell)
		if fields = append(fields, field); !field.label.isField() || field.label == guardLabel {
			return false
		}
	}
	if len(fields) < 2 {
		return false
	}
	for _, field := range fields {
		taken := p.setField(field.label, field.value)
		if p.watch(field, p.number(), taken); !taken {
			p.keep(field.text)
		}
	}
	return true
}

var rowDivider = lazy.Regexp(` *[|｜·] *| [/／] |[,、] *|\x{3000}+|\t+| {3,}`)

func insideCodeSpan(value string) string {
	if inside, wide := strings.CutPrefix(value, "｀"); wide {
		return strings.TrimSuffix(inside, "｀")
	}
	rest := strings.TrimLeft(value, "`")
	marks := value[:len(value)-len(rest)]
	inside, _, closed := strings.Cut(rest, marks)
	if marks == "" || !closed {
		return rest
	}
	if len(inside) > 2 && strings.HasPrefix(inside, " ") && strings.HasSuffix(inside, " ") {
		return inside[1 : len(inside)-1]
	}
	return inside
}
