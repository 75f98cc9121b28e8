package pipeline

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Request is what one loop brings to a pipeline.
type Request struct {
	Goal   string
	Inputs map[string]*eventsv1.Input
	// Language is the loop's: "en" or "ja".
	Language string
	// The rest is the project's, from agentloop.yaml.
	Prices      map[string]*eventsv1.Price
	Budget      *eventsv1.Budget
	Agents      map[string]*eventsv1.Agent
	Environment *eventsv1.Environment
}

// Bind returns the pipeline and the inputs that a loop runs with, having tried
// every template. The results share nothing with request or the Pipeline.
func (p *Pipeline) Bind(request Request) (*eventsv1.Pipeline, map[string]*eventsv1.Input, error) {
	var problems yamlfile.Problems
	inputs := p.bindInputs(request.Inputs, &problems)
	inputsSound := problems.Count() == 0
	spec := p.Spec()
	spec.Environment = MergeEnvironments(request.Environment, p.spec.GetEnvironment())
	spec.OwnEnvironment = proto.CloneOf(p.spec.GetEnvironment())
	spec.Budget = mergeBudgets(request.Budget, p.spec.GetBudget())
	spec.Agents = map[string]*eventsv1.Agent{}
	available := p.AgentsWith(request.Agents)
	lacking := map[string]bool{}
	shared := render.ValuesOf(request.Goal, inputs)
	for i, s := range p.stages {
		values := shared
		if s.spec.GetForEach() != nil {
			values = values.ForAnyItem()
		}
		if name := s.spec.GetForEach().GetInput(); name != "" && inputs[name] == nil && inputsSound {
			problems.Add(s.forEachAt, "the input %q is missing; pass a JSON array or a folder, as in --input %[1]s=@PATH", name)
		}
		switch name := s.spec.GetAgent(); {
		case lacking[name] || spec.GetAgents()[name] != nil:
		case available[name] == nil:
			lacking[name] = true
			s.reportNoAgent(available, &problems)
		default:
			spec.Agents[name] = Priced(available[name], request.Prices)
			if err := agentkind.Fit(spec, name); err != nil {
				problems.Add(s.agentAt, "%v", err)
			}
			if inputsSound {
				p.tryAgent(s, available[name], values, request.Language, &problems)
			}
		}
		for _, name := range s.judges(available, &problems) {
			spec.Agents[name] = Priced(available[name], request.Prices)
			if err := agentkind.Fit(spec, name); err != nil && name != s.spec.GetAgent() {
				problems.Add(s.at, "%v", err)
			}
		}
		if inputsSound {
			spec.Stages[i].PassCriteria = s.tryTemplates(values, &problems)
			spec.Stages[i].Only = s.bindOnly(values, &problems)
		}
	}
	if err := problems.Err(); err != nil && lacking[DefaultAgent] {
		return nil, nil, NoDefaultError{err}
	} else if err != nil {
		return nil, nil, err
	}
	return spec, inputs, nil
}

// NoDefaultError is Bind's error when a missing default agent is among the problems.
type NoDefaultError struct{ error }

// tryTemplates returns what each gate asks, in words.
func (s *stage) tryTemplates(values render.Values, problems *yamlfile.Problems) (criteria []string) {
	if _, err := values.Text(s.spec.GetPrompt()); err != nil {
		problems.Add(s.promptAt, "%v", err)
	}
	for i, spec := range s.spec.GetGates() {
		if built, err := gate.New(spec, values); err != nil {
			problems.Add(s.gateAt[i].of(err), "%v", err)
		} else {
			criteria = append(criteria, built.Criterion())
		}
	}
	return criteria
}

// bindOnly keeps each template, unless what it renders to, such as ./a.go,
// would match nothing until cleaned.
func (s *stage) bindOnly(values render.Values, problems *yamlfile.Problems) []string {
	globs := slices.Clone(s.spec.GetOnly())
	for i, template := range globs {
		if glob, err := values.Glob(template); err != nil {
			problems.Add(s.onlyAt[i], "%v", err)
		} else if cleaned, err := wellformed.CleanOnlyGlob(glob); err != nil {
			problems.Add(s.onlyAt[i], "only: %v", err)
		} else if cleaned != glob && !render.NamesItem(glob) {
			globs[i] = cleaned
		}
	}
	return globs
}
