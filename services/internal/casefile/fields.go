package casefile

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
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
	case field == dateLabel && c.Date == "":
		c.Date = isoDate(value)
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
	case field == typeLabel && typeOf[foldValue(value)] != 0:
		c.Type = typeOf[foldValue(value)]
	case field == pinnedLabel:
		pinned, ok := truthOf[foldValue(value)]
		c.Pinned = c.Pinned || pinned
		return ok
	default:
		return false
	}
	return true
}

// readFrontMatter takes a leading YAML block, and returns the lines after it.
// A block that is not YAML stays, to be read as header lines.
func (p *parser) readFrontMatter(lines []string) []string {
	for len(lines) > 1 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	if strings.TrimSpace(lines[0]) != "---" {
		return lines
	}
	end := 1 + slices.IndexFunc(lines[1:], func(text string) bool { return strings.TrimRight(text, " \t") == "---" })
	if end == 0 {
		return lines[1:]
	}
	block, body := lines[1:end], lines[end+1:]
	root, err := yamlfile.Parse("", []byte(strings.Join(block, "\n")), &yamlfile.Problems{})
	if err != nil || !root.IsMapping() {
		return slices.Concat(block, []string{""}, body)
	}
	for _, pair := range root.Pairs() {
		p.readFrontMatterKey(pair.Key, texts(pair.Value))
	}
	return body
}

func (p *parser) readFrontMatterKey(key string, values []string) {
	text := oneLine(strings.Join(values, ", "))
	switch field := labelOf[fold(key)]; {
	case field == titleLabel:
		p.frontTitle = text
	case field.isLesson():
		for _, value := range values {
			p.addLesson(field, oneLine(value))
		}
	case !field.isField() || !p.setField(field, text):
		p.keep(key + ": " + text)
	}
}

// texts flattens a value to its scalars.
func texts(value yamlfile.Value) []string {
	var found []string
	switch {
	case value.IsMapping():
		for _, pair := range value.Pairs() {
			found = append(found, pair.Key+": "+strings.Join(texts(pair.Value), ", "))
		}
	case value.IsList():
		for _, item := range value.Items() {
			found = append(found, texts(item)...)
		}
	case value.Given():
		found = append(found, value.Spelling())
	}
	return found
}

func insideCodeSpan(value string) string {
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
