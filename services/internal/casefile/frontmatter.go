package casefile

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// readFrontMatter takes a leading YAML block, and returns the lines after it.
// A block that is not YAML stays, to be read as header lines.
func (p *parser) readFrontMatter(lines []string) []string {
	total := len(lines)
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
		p.readFrontMatterKey(total-len(lines)+1+pair.KeyAt.Line, pair.Key, texts(pair.Value))
	}
	return body
}

func (p *parser) readFrontMatterKey(number int, key string, values []string) {
	text := oneLine(strings.Join(values, ", "))
	field, taken := labelOf[fold(key)], true
	if (field == guardLabel || field == proposedLabel) && len(values) > 1 {
		for i := range values {
			p.readFrontMatterKey(number, key, values[i:i+1])
		}
		return
	}
	switch {
	case field == titleLabel:
		p.frontTitle = text
	case field.isLesson():
		for _, value := range values {
			p.addLesson(field, oneLine(value))
		}
	case !field.isField() || !p.setField(field, text):
		p.keep(key + ": " + text)
		taken = false
	}
	p.watch(line{text: key + ": " + text, name: key, label: field, value: text, bullet: true}, number, taken)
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
