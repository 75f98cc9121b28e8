package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Addition is a value to add to a file that a person wrote.
type Addition struct {
	// Path is the keys that lead to it. Those that are missing are added too.
	Path []string
	// Value is one line of YAML.
	Value string
	// AsItem makes it the first item of the list at Path. Otherwise nothing may be there yet.
	AsItem bool
}

// String returns a file that holds only the addition.
func (a Addition) String() string { return a.block("") }

// Write adds to a file, the rest of which stays byte for byte.
func (a Addition) Write(path string) error {
	path, err := filepath.EvalSymlinks(path)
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
		content, err = a.to(content)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
}

// to takes the first edit that changes the meaning by the addition and no more.
func (a Addition) to(content []byte) ([]byte, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	var before, added any
	if err := errors.Join(yaml.Unmarshal([]byte(text), &document), yaml.Unmarshal([]byte(text), &before), yaml.Unmarshal([]byte(a.Value), &added)); err != nil {
		return nil, err
	}
	wanted, free := a.with(before, a.Path, added)
	if !free {
		return nil, fmt.Errorf("it has %s already", strings.Join(a.Path, "."))
	}
	for _, e := range a.edits(text, &document) {
		var got any
		if yaml.Unmarshal([]byte(text[:e.from]+e.with+text[e.to:]), &got) == nil && reflect.DeepEqual(got, wanted) {
			return textfile.Splice(content, e.from, e.to, e.with)
		}
	}
	return nil, errors.New("its layout leaves no safe place")
}

func (a Addition) with(value any, path []string, added any) (_ any, free bool) {
	if len(path) == 0 && a.AsItem {
		items, _ := value.([]any)
		return append([]any{added}, items...), true
	}
	if len(path) == 0 {
		return added, value == nil
	}
	mapping, _ := value.(map[string]any)
	if mapping == nil {
		mapping = map[string]any{}
	}
	mapping[path[0]], free = a.with(mapping[path[0]], path[1:], added)
	return mapping, free
}

func (a Addition) block(indent string) string {
	var lines []string
	for _, key := range a.Path {
		lines, indent = append(lines, indent+spelled(key)+":"), indent+"  "
	}
	if a.AsItem {
		return strings.Join(append(lines, indent+"- "+a.Value), "\n")
	}
	return strings.Join(lines, "\n") + " " + a.Value
}

func (a Addition) flow() string {
	if len(a.Path) > 0 {
		return "{" + spelled(a.Path[0]) + ": " + Addition{a.Path[1:], a.Value, a.AsItem}.flow() + "}"
	}
	if a.AsItem {
		return "[" + a.Value + "]"
	}
	return a.Value
}

// spelled quotes a key, such as 007, that would not be read as text.
func spelled(key string) string {
	text, _ := yaml.Marshal(key) // text always marshals
	return strings.TrimSuffix(string(text), "\n")
}
