package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// AddDefaultAgent writes agent, a line of YAML, into dir's settings, which must
// be valid and lack one. The rest of the file stays byte for byte.
func AddDefaultAgent(dir, agent string) error {
	path, err := filepath.EvalSymlinks(filepath.Join(dir, SettingsFile))
	if err != nil {
		return err
	}
	// Opening it for writing respects a file that was made read-only.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err == nil {
		content, err = withDefaultAgent(content, agent)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
}

// edit replaces text[from:to].
type edit struct {
	from, to int
	with     string
}

// withDefaultAgent takes the first edit that changes the meaning by that agent and no more.
func withDefaultAgent(content []byte, agent string) ([]byte, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	var wanted map[string]any
	var added any
	if err := errors.Join(yaml.Unmarshal([]byte(text), &document), yaml.Unmarshal([]byte(text), &wanted), yaml.Unmarshal([]byte(agent), &added)); err != nil {
		return nil, err
	}
	agents, _ := wanted["agents"].(map[string]any)
	if _, set := agents["default"]; set {
		return nil, errors.New("it has a default agent already")
	}
	wanted = with(wanted, "agents", with(agents, "default", added))
	for _, e := range edits(text, &document, agent) {
		var got map[string]any
		if yaml.Unmarshal([]byte(text[:e.from]+e.with+text[e.to:]), &got) == nil && reflect.DeepEqual(got, wanted) {
			return textfile.Splice(content, e.from, e.to, e.with)
		}
	}
	return nil, errors.New("its layout leaves no safe place")
}

func with(mapping map[string]any, key string, value any) map[string]any {
	if mapping == nil {
		mapping = map[string]any{}
	}
	mapping[key] = value
	return mapping
}

// edits proposes places for the agent, the most natural first.
func edits(text string, document *yaml.Node, agent string) []edit {
	entry, root := "default: "+agent, &yaml.Node{Column: 1}
	if len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		root = document.Content[0]
	}
	for i := 0; i+1 < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		switch at := offset(text, value); {
		case key.Value != "agents":
		case value.Kind == yaml.MappingNode && value.Style&yaml.FlowStyle != 0:
			return []edit{intoBraces(text, value, entry)}
		case value.Kind == yaml.MappingNode:
			return []edit{afterLine(text, offset(text, key), indent(value.Content[0])+entry)}
		case value.Value == "":
			return []edit{afterLine(text, offset(text, key), indent(key)+"  "+entry)}
		default: // null, spelled out.
			return []edit{{at, min(at+len(value.Value), len(text)), "{" + entry + "}"}}
		}
	}
	if root.Style&yaml.FlowStyle != 0 {
		return []edit{intoBraces(text, root, "agents: {"+entry+"}")}
	}
	first := cmp.Or(append(root.Content, root)...)
	block := fmt.Sprintf("%sagents:\n%[1]s  %s", indent(first), entry)
	top := strings.LastIndexByte(text[:offset(text, first)], '\n') + 1
	return []edit{afterLine(text, max(len(text)-1, 0), block), {top, top, block + "\n"}}
}

func intoBraces(text string, mapping *yaml.Node, entry string) edit {
	at := offset(text, mapping)
	if at += strings.IndexByte(text[at:], '{') + 1; len(mapping.Content) > 0 {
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
