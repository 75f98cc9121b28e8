package yamlfile

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Type is what a reader took a scalar for.
type Type int

// The types, from the loosest.
const (
	AsText Type = iota + 1
	AsBool
	AsNumber
	AsInt
	AsDuration
	AsSize
)

// Reading is what readers asked of one value. Schemas are made from it, so that they cannot drift from the readers.
type Reading struct {
	Type Type
	// List says that the value was read as a list, and Keys which keys it was allowed.
	List        bool
	Keys        []string
	Choices     []string
	Default     any
	Least, Most int64
}

// Survey gives read a specimen file, and returns it with the Reading of each of its values.
func Survey(file string, source []byte, read func(Value)) (Value, error) {
	problems := &Problems{readings: map[*yaml.Node]Reading{}}
	root, err := Parse(file, source, problems)
	if err != nil {
		return root, err
	}
	read(root)
	return root, problems.Err()
}

// Reading returns what Survey saw.
func (v Value) Reading() Reading { return v.problems.readings[v.node] }

// note keeps the first reading of the strictest type.
func (v Value) note(reading Reading) {
	if v.node == nil || v.problems.readings == nil {
		return
	}
	earlier, read := v.problems.readings[v.node]
	if read && earlier.Type >= reading.Type && reading.Choices == nil && reading.Keys == nil {
		reading, earlier = earlier, reading
	}
	reading.List = reading.List || earlier.List
	v.problems.readings[v.node] = reading
}

func lineComment(key, value *yaml.Node) string {
	return strings.TrimLeft(cmp.Or(key.LineComment, value.LineComment), "# ")
}
