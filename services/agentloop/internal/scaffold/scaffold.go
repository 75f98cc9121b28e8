// Package scaffold writes the files that a project starts with.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

//go:embed templates
var templates embed.FS

// File is one file of the layout, and whether Write made it.
type File struct {
	Path    string `json:"path"`
	Created bool   `json:"created"`
	content []byte
}

// Write makes the files that dir lacks. It overwrites nothing.
func Write(dir, project string) ([]File, error) {
	files, err := layout(project)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		err := create(filepath.Join(dir, file.Path), file.content)
		if files[i].Created = err == nil; err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return files, nil
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func layout(project string) ([]File, error) {
	var pipelines []*eventsv1.Pipeline
	for _, name := range builtin.Names() {
		source, _ := builtin.Source(name)
		parsed, err := pipeline.Parse(name, source, pipeline.Limits{})
		if err != nil {
			return nil, err
		}
		pipelines = append(pipelines, parsed.Spec())
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"trim": strings.TrimSpace}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	var files []File
	for _, path := range []string{"agentloop.yaml", "SKILL.md", "references/domain-examples.md"} {
		var text bytes.Buffer
		if err := parsed.ExecuteTemplate(&text, filepath.Base(path)+".tmpl", map[string]any{"Project": project, "Pipelines": pipelines}); err != nil {
			return nil, err
		}
		files = append(files, File{Path: path, content: text.Bytes()})
	}
	state, err := etapas.Marshal(etapas.Empty(project, time.Now()), "  ")
	return append(files,
		File{Path: etapas.Name, content: state},
		File{Path: ".loop-memory/positive-cases/.gitkeep"},
		File{Path: ".loop-memory/negative-cases/.gitkeep"},
	), err
}
