// Package yamlfile reads YAML that people write, and reports each mistake as
// "file:line:col: cause; remedy".
//
// Reading a Value never fails: a mistake goes to the file's Problems and the
// reader gets a fallback, so one pass finds many mistakes.
package yamlfile

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const (
	maxDepth = 64
	// Aliases may add this many bytes to a file, a node counting as nodeWeight.
	maxAliased = 32 << 20
	nodeWeight = 64
)

// Parse returns the file's one document, which is absent if the file is empty.
// Mistakes met while reading it later go to problems. So do syntax errors,
// which Parse also returns.
func Parse(file string, source []byte, problems *Problems) (Value, error) {
	root := Value{name: "the file", at: Position{file, 1, 1}, problems: problems}
	text, err := textfile.Decode(source)
	if err != nil {
		root.Problem("%v; save it as UTF-8", err)
		return root, problems.Err()
	}
	documents, err := decode(text)
	switch {
	case err != nil:
		explainSyntax(file, text, err, problems)
	case len(documents) > 1:
		root.child("", documents[1]).Problem("a second YAML document starts here; keep one, and remove the --- between them")
	case len(documents) == 1:
		check := checker{root: root, shapes: map[*yaml.Node]shape{}}
		check.walk(documents[0], 0)
		root = root.child(root.name, documents[0])
	}
	return root, problems.Err()
}

// Scalar returns text from outside a file, such as a variable's, as a Value.
func Scalar(origin, name, text string, problems *Problems) Value {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	return Value{node: node, name: name, at: Position{File: origin}, problems: problems}
}

// decode returns the first two documents that are not empty.
func decode(text string) ([]*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var documents []*yaml.Node
	for len(documents) < 2 {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if content := document.Content[0]; content.Kind != yaml.ScalarNode || content.Value != "" {
			documents = append(documents, content)
		}
	}
	return documents, nil
}

// shape is how large a node is once its aliases are expanded.
type shape struct{ weight, height int }

// checker refuses what would make reading ambiguous or endless.
type checker struct {
	root    Value
	shapes  map[*yaml.Node]shape // of the anchored nodes walked to their end
	aliased int
	stopped bool
}

func (c *checker) walk(node *yaml.Node, depth int) shape {
	size := shape{weight: nodeWeight + len(node.Value), height: 1}
	if node.Kind == yaml.AliasNode {
		var finished bool
		if size, finished = c.shapes[node.Alias]; !finished {
			c.stop(node, "the alias *%s is inside its own anchor; remove it", node.Value)
		} else if c.aliased += size.weight; c.aliased > maxAliased {
			c.stop(node, "aliases expand the file by more than %d MiB; use fewer of them", maxAliased>>20)
		}
	}
	if depth+size.height > maxDepth {
		c.stop(node, "nested more than %d levels deep; flatten it", maxDepth)
	}
	if c.stopped {
		return size
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		c.root.child("", node).Problem("YAML reads %s as a tag; put the whole value in quotes", Quote(node.Tag))
	}
	if node.Kind == yaml.MappingNode {
		c.checkKeys(node)
	}
	for _, child := range node.Content {
		inner := c.walk(child, depth+1)
		size = shape{size.weight + inner.weight, max(size.height, inner.height+1)}
	}
	if node.Anchor != "" {
		c.shapes[node] = size
	}
	return size
}

func (c *checker) checkKeys(mapping *yaml.Node) {
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := c.root.child("", mapping.Content[i])
		if !key.IsScalar() {
			c.root.child("", mapping).Problem(`YAML reads this as a mapping; put text that starts with {{ in quotes, like "{{.goal}}"`)
		} else if first, seen := lines[key.node.Value]; seen {
			key.Problem("the key %s is already set on line %d; keep one of the two", Quote(key.node.Value), first)
		} else {
			lines[key.node.Value] = key.at.Line
		}
	}
}

func (c *checker) stop(node *yaml.Node, format string, args ...any) {
	if !c.stopped {
		c.root.child("", node).Problem(format, args...)
	}
	c.stopped = true
}
