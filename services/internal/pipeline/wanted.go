package pipeline

import (
	"regexp"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
)

var (
	action        = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	inputInAction = regexp.MustCompile(`\.inputs(?:\.([\pL\pN_]+)|\s+"([^"]+)")`)
)

// InputsRead returns the inputs that the pipeline declares or that a stage reads,
// each with whether a loop must be given it.
func (p *Pipeline) InputsRead(projectAgents map[string]*eventsv1.Agent) map[string]bool {
	needed, agents := map[string]bool{}, p.AgentsWith(projectAgents)
	for _, stage := range p.spec.GetStages() {
		templates := slices.Concat([]string{stage.GetPrompt()}, stage.GetOnly(), agentkind.Templates(agents[stage.GetAgent()]))
		for _, spec := range stage.GetGates() {
			templates = append(templates, gate.Templates(spec)...)
		}
		for _, template := range templates {
			for _, text := range action.FindAllString(template, -1) {
				for _, found := range inputInAction.FindAllStringSubmatch(text, -1) {
					// Unlike .inputs.NAME, `index .inputs "NAME"` does without it.
					name := found[1] + found[2]
					needed[name] = needed[name] || found[1] != ""
				}
			}
		}
		if name := stage.GetForEach().GetInput(); name != "" {
			needed[name] = true
		}
	}
	for _, spec := range p.spec.GetInputs() {
		needed[spec.GetName()] = (needed[spec.GetName()] || spec.GetRequired()) && spec.Default == nil
	}
	return needed
}
