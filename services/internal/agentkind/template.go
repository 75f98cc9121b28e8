package agentkind

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// template renders files from the goal and the inputs.
var template = kind{
	keys: []string{"template", "env"},
	read: readTemplateFiles, check: checkTemplateFiles, needs: needsNothing, run: runTemplate, try: tryTemplate,
	templates: func(agent *eventsv1.Agent) map[string]string { return agent.GetTemplate().GetFiles() },
}

func readTemplateFiles(from source) *eventsv1.Agent {
	mapping, files := from.Get("template"), map[string]string{}
	for _, pair := range mapping.Pairs() {
		file, err := wellformed.CleanPath(pair.Key)
		if err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		} else if first, taken := from.templateAt[file]; taken {
			mapping.Problems().Add(pair.KeyAt, "the file %s already has a template on line %d; keep one", yamlfile.Quote(file), first.Line)
		} else {
			files[file], from.templateAt[file] = wellformed.ReadTemplate(pair.Value), pair.Value.At()
		}
	}
	return &eventsv1.Agent{Kind: &eventsv1.Agent_Template{Template: &eventsv1.TemplateAgent{Files: files}}}
}

func checkTemplateFiles(agent *eventsv1.Agent) error {
	files := agent.GetTemplate().GetFiles()
	return cmp.Or(wellformed.CheckPaths("template.files", slices.Sorted(maps.Keys(files))...), wellformed.CheckTemplates("template.files", files))
}

func tryTemplate(agent *eventsv1.Agent, values render.Values, _ string) []Mistake {
	_, mistakes := renderFiles(agent.GetTemplate().GetFiles(), values)
	return mistakes
}

func runTemplate(ctx context.Context, task Task, agent *eventsv1.Agent, _ *eventsv1.Work) error {
	files, mistakes := renderFiles(agent.GetTemplate().GetFiles(), task.Values())
	if len(mistakes) > 0 {
		return fmt.Errorf("the template of %s: %w", mistakes[0].File, mistakes[0].Err)
	}
	return task.HandOn(ctx, files)
}

func renderFiles(templates map[string]string, values render.Values) (files map[string][]byte, mistakes []Mistake) {
	files = make(map[string][]byte, len(templates))
	for _, path := range slices.Sorted(maps.Keys(templates)) {
		if text, err := values.Text(templates[path]); err != nil {
			mistakes = append(mistakes, Mistake{path, err})
		} else {
			files[path] = []byte(text)
		}
	}
	return files, mistakes
}
