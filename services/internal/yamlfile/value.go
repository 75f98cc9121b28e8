package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a part of a file, with aliases followed. A missing key gives an
// absent Value at its mapping's position.
type Value struct {
	node     *yaml.Node
	name     string
	at       Position
	problems *Problems
}

// Pair is one entry of a mapping.
type Pair struct {
	Key   string
	KeyAt Position
	Value Value
	// Comment ends the key's line.
	Comment string
}

// Fields is a mapping whose keys are fixed.
type Fields struct {
	parent Value
	values map[string]Value
}

// At returns where the value is written.
func (v Value) At() Position { return v.at }

// Problem records a mistake at the value.
func (v Value) Problem(format string, args ...any) { v.problems.Add(v.at, format, args...) }

// Problems returns where the value's mistakes go.
func (v Value) Problems() *Problems { return v.problems }

// Given reports whether the value is there and not null.
func (v Value) Given() bool { return v.node != nil && v.node.ShortTag() != "!!null" }

// IsScalar reports whether the value is text, a number, a boolean or null.
func (v Value) IsScalar() bool { return v.is(yaml.ScalarNode) }

// IsList reports whether the value is a sequence.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// IsMapping reports whether the value has keys.
func (v Value) IsMapping() bool { return v.is(yaml.MappingNode) }

// Items returns a list's items. Any other given value is a list of one.
func (v Value) Items() []Value {
	v.note(Reading{List: true})
	switch {
	case !v.Given():
		return nil
	case !v.IsList():
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child("an item of "+v.name, node)
	}
	return items
}

// Pairs returns a mapping's own entries in order, then those that it merges in.
func (v Value) Pairs() []Pair {
	if !v.Given() {
		return nil
	}
	if !v.IsMapping() {
		v.Problem(`%s must be a mapping, not %s; write "key: value" pairs`, v.name, v.describe())
		return nil
	}
	var own, merged []Pair
	for i := 0; i < len(v.node.Content); i += 2 {
		key := v.child("", v.node.Content[i])
		value := v.child(key.node.Value, v.node.Content[i+1])
		if key.node.ShortTag() != "!!merge" {
			own = append(own, Pair{Key: key.node.Value, KeyAt: key.at, Value: value, Comment: lineComment(key.node, value.node)})
			continue
		}
		for _, source := range value.Items() {
			merged = append(merged, source.Pairs()...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(pair Pair) bool {
		repeated := seen[pair.Key]
		seen[pair.Key] = true
		return repeated
	})
}

// Fields reads a mapping that may have only the known keys.
func (v Value) Fields(known []string) Fields {
	v.note(Reading{Keys: known})
	fields := Fields{parent: v, values: map[string]Value{}}
	for _, pair := range v.Pairs() {
		switch {
		case slices.Contains(known, pair.Key):
			fields.values[pair.Key] = pair.Value
		case !v.problems.Full():
			v.problems.Add(pair.KeyAt, "unknown key %s; %s", Quote(pair.Key), keyRemedy(pair, known))
		}
	}
	return fields
}

// Get returns the value of a key, which may be absent.
func (f Fields) Get(key string) Value {
	if value, ok := f.values[key]; ok {
		return value
	}
	return Value{name: key, at: f.parent.at, problems: f.parent.problems}
}

func keyRemedy(pair Pair, known []string) string {
	switch {
	case strings.ContainsAny(pair.Key, ":："):
		return "after a key write a plain colon and a space"
	case strings.TrimSpace(pair.Key) != pair.Key:
		return "indent with plain spaces only"
	case !pair.Value.Given() && strings.Contains(pair.Key, " "):
		return "inside braces, put text that holds a comma in quotes"
	}
	return Suggest(pair.Key, known)
}

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

func (v Value) child(name string, node *yaml.Node) Value {
	at := Position{v.at.File, node.Line, node.Column}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{node: node, name: name, at: at, problems: v.problems}
}

func (v Value) describe() string {
	switch {
	case v.IsList():
		return "a list"
	case v.IsMapping():
		return "a mapping"
	}
	return Quote(v.node.Value)
}
