package pipeline

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Auto is the name under which a loop's stages are left to a planner.
const Auto = "auto"

// Undrafted returns the pipeline of a loop whose stages are left to a planner.
// It holds the project's settings, for the draft to be bound with.
func Undrafted(request Request) (*eventsv1.Pipeline, error) {
	if strings.TrimSpace(request.Goal) == "" {
		return nil, errors.New(`auto needs a goal; say what to do: agentloop run auto "GOAL"`)
	}
	for name := range request.Inputs {
		if err := checkInputName(name); err != nil {
			return nil, fmt.Errorf("--input: %w", err)
		}
	}
	spec := &eventsv1.Pipeline{
		Name: Auto, Domain: "general", Workspace: eventsv1.Workspace_WORKSPACE_PROJECT, MaxRetries: defaultRetries,
		Budget: proto.CloneOf(request.Budget), Environment: proto.CloneOf(request.Environment), Agents: map[string]*eventsv1.Agent{},
	}
	for name, agent := range request.Agents {
		spec.Agents[name] = Priced(agent, request.Prices)
	}
	if _, set := spec.GetAgents()[DefaultAgent]; set {
		return spec, agentkind.Fit(spec, DefaultAgent)
	}
	return spec, nil
}

// ParseDraft is Parse for a file that a model wrote. What it may run, see and
// spend is not the model's to say.
func ParseDraft(file string, source []byte, limits Limits) (*Pipeline, error) {
	var problems yamlfile.Problems
	if root, err := yamlfile.Parse(file, source, &problems); err == nil && root.IsMapping() {
		for _, pair := range root.Pairs() {
			switch pair.Key {
			case "agents", "environment", "budget", "max_retries", "on_exhausted":
				problems.Add(pair.KeyAt, "a draft cannot set %s, which is the project's to decide; remove it", pair.Key)
			}
		}
		if err := problems.Err(); err != nil {
			return nil, err
		}
	}
	parsed, err := Parse(file, source, limits)
	if err == nil && parsed.spec.GetName() == strings.TrimSuffix(file, ".yaml") {
		parsed.spec.Name = "draft"
	}
	return parsed, err
}

// WithoutProject returns an environment without what prepares a copy of the project.
func WithoutProject(environment *eventsv1.Environment) *eventsv1.Environment {
	if environment = proto.CloneOf(environment); environment != nil {
		environment.Setup, environment.Share = "", nil
	}
	return environment
}
