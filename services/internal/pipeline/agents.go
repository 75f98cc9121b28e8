package pipeline

import (
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// ReadAgents reads an `agents` mapping, which agentloop.yaml may have too.
func ReadAgents(mapping yamlfile.Value) map[string]*eventsv1.Agent {
	agents, _ := readAgents(mapping)
	return agents
}

// readAgents also returns where each template is, by agent and path.
func readAgents(mapping yamlfile.Value) (map[string]*eventsv1.Agent, map[string]map[string]yamlfile.Position) {
	agents := map[string]*eventsv1.Agent{}
	places := map[string]map[string]yamlfile.Position{}
	for _, pair := range mapping.Pairs() {
		places[pair.Key] = map[string]yamlfile.Position{}
		agents[pair.Key] = agentkind.Read(pair, places[pair.Key])
	}
	return agents, places
}

// CheckAgents reports the stages whose agent exists nowhere. A missing default
// is left to Bind, since a shared pipeline expects each project to bring one.
func (p *Pipeline) CheckAgents(projectAgents map[string]*eventsv1.Agent) error {
	var problems yamlfile.Problems
	available, expected := p.AgentsWith(projectAgents), p.AgentsWith(projectAgents)
	expected[DefaultAgent] = &eventsv1.Agent{}
	for _, s := range p.stages {
		if name := s.spec.GetAgent(); name != DefaultAgent && available[name] == nil {
			s.reportNoAgent(available, &problems)
		}
		s.judges(expected, &problems)
	}
	return problems.Err()
}

// AgentsWith returns the project's agents and, in their place or beside them, the pipeline's own.
func (p *Pipeline) AgentsWith(projectAgents map[string]*eventsv1.Agent) map[string]*eventsv1.Agent {
	agents := map[string]*eventsv1.Agent{}
	maps.Copy(agents, projectAgents)
	maps.Copy(agents, p.spec.GetAgents())
	return agents
}

func (s *stage) reportNoAgent(available map[string]*eventsv1.Agent, problems *yamlfile.Problems) {
	if problems.Full() {
		return
	}
	name, known := s.spec.GetAgent(), slices.Sorted(maps.Keys(available))
	cause, other := "names the unknown agent "+yamlfile.Quote(name), ""
	if name == DefaultAgent {
		cause = "has no agent"
	}
	if len(known) > 0 {
		other = `, or set the stage's "agent:" to one of: ` + yamlfile.List(known)
	}
	if nearest := yamlfile.Nearest(name, known); nearest != "" {
		problems.Add(s.agentAt, "%s %s; did you mean %q?", s.name(), cause, nearest)
		return
	}
	problems.Add(s.agentAt, `%s %s; put "agents: {%s: {command: ./my-agent.sh}}" in agentloop.yaml, or in that form {cli: claude} or {model: provider/name}%s`,
		s.name(), cause, name, other)
}

func (p *Pipeline) tryAgent(user *stage, agent *eventsv1.Agent, values render.Values, language string, problems *yamlfile.Problems) {
	name := user.spec.GetAgent()
	for _, mistake := range agentkind.Try(agent, values, language) {
		if at, own := p.templateAt[name][mistake.File]; own {
			problems.Add(at, "%v", mistake.Err)
		} else if mistake.File != "" {
			problems.Add(user.agentAt, "in the template for %s of agent %q in agentloop.yaml, %v", mistake.File, name, mistake.Err)
		} else {
			problems.Add(user.agentAt, "%v", mistake.Err)
		}
	}
}
