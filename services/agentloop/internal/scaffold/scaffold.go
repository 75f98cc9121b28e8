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
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/detect"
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

// SettingsFile is the name of a project's settings.
const SettingsFile = "agentloop.yaml"

// Choices are what new settings say.
type Choices struct {
	Project string
	// The best of Found is the default agent, and the others are offered in comments.
	Found       detect.Findings
	TestCommand string
	// SkillFolders each get a copy of the skill.
	SkillFolders []string
}

// WriteSettings makes only the settings. If dir has some, the error is fs.ErrExist.
func WriteSettings(dir string, choices Choices) error {
	files, err := layout(dir, choices)
	if err != nil {
		return err
	}
	return create(filepath.Join(dir, files[0].Path), files[0].content)
}

// Write makes the files that dir lacks. It overwrites nothing.
func Write(dir string, choices Choices) ([]File, error) {
	files, err := layout(dir, choices)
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

// layout returns the files, the settings first.
func layout(dir string, choices Choices) ([]File, error) {
	var pipelines []*eventsv1.Pipeline
	for _, name := range builtin.Names() {
		source, _ := builtin.Source(name)
		parsed, err := pipeline.Parse(name, source, pipeline.Limits{})
		if err != nil {
			return nil, err
		}
		pipelines = append(pipelines, parsed.Spec())
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"trim": strings.TrimSpace, "options": optionsOf}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	paths := []string{SettingsFile}
	for _, folder := range append([]string{""}, choices.SkillFolders...) {
		paths = append(paths, filepath.Join(folder, "SKILL.md"), filepath.Join(folder, "references", "domain-examples.md"))
	}
	var files []File
	for _, path := range paths {
		values := struct {
			Choices
			Pipelines []*eventsv1.Pipeline
			SkillName string
		}{choices, pipelines, skillName(filepath.Join(dir, filepath.Dir(path)))}
		var text bytes.Buffer
		if err := parsed.ExecuteTemplate(&text, filepath.Base(path)+".tmpl", values); err != nil {
			return nil, err
		}
		files = append(files, File{Path: path, content: text.Bytes()})
	}
	state, err := etapas.Marshal(etapas.Empty(choices.Project, time.Now()), "  ")
	return append(files,
		File{Path: etapas.Name, content: state},
		File{Path: ".loop-memory/positive-cases/.gitkeep"},
		File{Path: ".loop-memory/negative-cases/.gitkeep"},
	), err
}
