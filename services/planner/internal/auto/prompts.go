package auto

import (
	"cmp"
	"context"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	inputShown = 200
	diffShown  = 4 << 10
)

//go:embed *.tmpl
var promptFiles embed.FS

// The prompts show a pipeline's own templates, so they use other delimiters.
var prompts = sync.OnceValue(func() *template.Template {
	indent := func(text string) string { return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") }
	return template.Must(template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"indent": indent}).ParseFS(promptFiles, "*.tmpl"))
})

func fill(name string, values any) (string, error) {
	var text strings.Builder
	err := prompts().ExecuteTemplate(&text, name, values)
	return text.String(), err
}

func (p Planner) draftPrompt(last, why string) (string, error) {
	var archetypes []*eventsv1.Pipeline
	for _, name := range builtin.Names() {
		source, _ := builtin.Source(name)
		parsed, err := pipeline.Parse(name, source, pipeline.Limits{})
		if err != nil {
			return "", err
		}
		archetypes = append(archetypes, parsed.Spec())
	}
	inputs := map[string]string{}
	for name, input := range p.State.Request.GetInputs() {
		text := []rune(strings.Join(strings.Fields(input.GetText()), " "))
		inputs[name] = string(text[:min(len(text), inputShown)])
	}
	return fill("draft.tmpl", map[string]any{
		"File": draftFile, "Archetypes": archetypes, "Gates": gate.Synopses(), "Inputs": inputs,
		"Agents": slices.Sorted(maps.Keys(p.State.Pipeline().GetAgents())), "Last": last, "Why": why,
		"Allowance": p.State.Request.GetAllowance(),
	})
}

func (p Planner) pivotPrompt(ctx context.Context, failed []string) (string, error) {
	type stage struct {
		*eventsv1.Stage
		Task, Output, Diff string
		Findings           []string
	}
	var stages []stage
	values := render.ValuesOf(p.State.Request.GetGoal(), p.State.Request.GetInputs())
	for _, each := range p.State.Stages {
		prompt, err := values.Text(each.Spec.GetPrompt())
		shown := stage{Stage: each.Spec, Task: cmp.Or(each.Prompt, prompt)}
		if failure := p.State.LastFailure(each.Spec.GetId()); err == nil && slices.Contains(failed, each.Spec.GetId()) {
			shown.Findings = situation.Findings(failure)
			if shown.Output, err = situation.Output(ctx, p.Blobs, failure); err == nil {
				shown.Diff, err = patch.Excerpt(ctx, p.Blobs, failure.Work.GetFiles(), diffShown)
			}
		}
		if err != nil {
			return "", err
		}
		stages = append(stages, shown)
	}
	return fill("pivot.tmpl", map[string]any{"File": pivotFile, "Stages": stages})
}
