package yamlfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// edit replaces text[from:to].
type edit struct {
	from, to int
	with     string
}

// edits proposes places for the addition, the most natural first.
func (a Addition) edits(text string, document *yaml.Node) []edit {
	var key *yaml.Node
	node := &yaml.Node{Column: 1}
	if len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		node = document.Content[0]
	}
	for len(a.Path) > 0 && node.Kind == yaml.MappingNode {
		at := indexOfKey(node, a.Path[0])
		if at < 0 {
			break
		}
		key, node, a.Path = node.Content[at], node.Content[at+1], a.Path[1:]
	}
	switch at := offset(text, node); {
	case node.Style&yaml.FlowStyle != 0:
		flow := a.flow()
		return []edit{intoBrackets(text, node, flow[1:len(flow)-1])}
	case key == nil:
		first := cmp.Or(append(slices.Clip(node.Content), node)...)
		top, block := strings.LastIndexByte(text[:offset(text, first)], '\n')+1, a.block(indent(first))
		return []edit{afterLine(text, max(len(text)-1, 0), block), {top, top, block + "\n"}}
	case node.Kind == yaml.MappingNode:
		return []edit{afterLine(text, offset(text, key), a.block(indent(node.Content[0])))}
	case node.Kind == yaml.SequenceNode:
		return []edit{afterLine(text, offset(text, key), a.block(indent(node)))}
	case node.Value == "":
		return []edit{afterLine(text, offset(text, key), a.block(indent(key)+"  "))}
	default: // null, spelled out.
		return []edit{{at, min(at+len(node.Value), len(text)), a.flow()}}
	}
}

func indexOfKey(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func intoBrackets(text string, node *yaml.Node, entry string) edit {
	at := offset(text, node)
	if at += strings.IndexAny(text[at:], "{[") + 1; len(node.Content) > 0 {
		entry += ", "
	}
	return edit{at, at, entry}
}

// afterLine adds lines below the one that holds text[at].
func afterLine(text string, at int, lines string) edit {
	if end := strings.IndexByte(text[at:], '\n'); end >= 0 {
		return edit{at + end + 1, at + end + 1, lines + "\n"}
	} else if text != "" {
		lines = "\n" + lines
	}
	return edit{len(text), len(text), lines + "\n"}
}

func indent(key *yaml.Node) string { return strings.Repeat(" ", key.Column-1) }

// offset turns a node's line and column, which counts characters, into bytes.
func offset(text string, node *yaml.Node) (at int) {
	for range node.Line - 1 {
		at += strings.IndexByte(text[at:], '\n') + 1
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}
