package render

import (
	"encoding/json"
	"regexp"
	"strings"
	"text/template"
	syntax "text/template/parse"
)

// ForItem returns the values for one item of a fan-out, given as JSON.
func (v Values) ForItem(index int, item string) Values {
	decoder := json.NewDecoder(strings.NewReader(item))
	decoder.UseNumber()
	v.index, v.item = index, nil
	_ = decoder.Decode(&v.item) // the list was checked when it was read
	return v
}

// ForAnyItem returns values in which what depends on an item is only named, as ‹.item.name›.
func (v Values) ForAnyItem() Values {
	v.anyItem = true
	return v
}

// NamesItem reports whether text that ForAnyItem rendered depends on the item.
func NamesItem(text string) bool {
	return strings.Contains(text, "‹")
}

var aboutItem = regexp.MustCompile(`(^|[^\w])\.(item|index)\b|"item"|\$\w`)

// withoutItem replaces each part of a template that needs an item with its name.
func withoutItem(parsed *template.Template) *template.Template {
	tree := parsed.Copy()
	for i, node := range tree.Root.Nodes {
		if node.Type() == syntax.NodeText || !aboutItem.MatchString(node.String()) {
			continue
		}
		name := "by item"
		if action, plain := node.(*syntax.ActionNode); plain && !strings.ContainsAny(action.Pipe.String(), `"(`) {
			name = action.Pipe.String()
		}
		tree.Root.Nodes[i] = &syntax.TextNode{NodeType: syntax.NodeText, Text: []byte("‹" + name + "›")}
	}
	return template.Must(template.Must(parsed.Clone()).AddParseTree("", tree))
}

// An object or an array prints as JSON.
type (
	object map[string]any
	array  []any
)

func (o object) String() string { return JSON(o) }
func (a array) String() string  { return JSON(a) }

// null prints as nothing, is false, and stays null in JSON.
type null string

func (null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// JSON is how a template prints a list or an object that came from JSON.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// quoted returns a decoded item as a template sees it.
func quoted(item any, quote func(string) string) any {
	switch item := item.(type) {
	case nil:
		return null("")
	case string:
		return quote(item)
	case json.Number:
		if whole, err := item.Int64(); err == nil {
			return whole
		}
		return item
	case map[string]any:
		fields := make(object, len(item))
		for name, value := range item {
			fields[name] = quoted(value, quote)
		}
		return fields
	case []any:
		values := make(array, len(item))
		for i, value := range item {
			values[i] = quoted(value, quote)
		}
		return values
	default:
		return item
	}
}
