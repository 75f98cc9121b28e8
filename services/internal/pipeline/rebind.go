package pipeline

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
)

// FromProject returns copies of the project's agents that say where they came from, for Rebind.
func FromProject(agents map[string]*eventsv1.Agent) map[string]*eventsv1.Agent {
	named := map[string]*eventsv1.Agent{}
	for name, agent := range agents {
		if agent != nil {
			named[name] = proto.CloneOf(agent)
			named[name].ProjectName = name
		}
	}
	return named
}

// Rebind returns a loop's settings with the project's as they are now, or nil if
// that changes nothing. What the pipeline set itself stays, and so does what the
// project no longer sets.
func Rebind(submitted *eventsv1.Submitted, project Request) (*eventsv1.Settings, error) {
	spec := submitted.GetPipeline()
	renewed := func(agent *eventsv1.Agent) *eventsv1.Agent {
		if now := project.Agents[agent.GetProjectName()]; now != nil && agent.GetProjectName() != "" {
			return Priced(now, project.Prices)
		}
		return agent
	}
	before := &eventsv1.Settings{Agents: spec.GetAgents(), Environment: spec.GetEnvironment(), Planner: submitted.GetPlanner(), Distiller: submitted.GetDistiller()}
	after := &eventsv1.Settings{
		Agents: map[string]*eventsv1.Agent{}, Planner: renewed(before.GetPlanner()), Distiller: renewed(before.GetDistiller()),
		Environment: MergeEnvironments(MergeEnvironments(before.GetEnvironment(), project.Environment), spec.GetOwnEnvironment()),
	}
	if project.Environment != nil {
		after.Environment.Offline = project.Environment.GetOffline() || spec.GetOwnEnvironment().GetOffline()
	}
	if submitted.GetPlanner() != nil && submitted.GetSnapshot() == nil {
		after.Environment = WithoutProject(after.GetEnvironment())
	}
	rebound := &eventsv1.Pipeline{Agents: after.GetAgents(), Environment: after.GetEnvironment(), Budget: spec.GetBudget()}
	for _, name := range slices.Sorted(maps.Keys(spec.GetAgents())) {
		after.Agents[name] = renewed(spec.GetAgents()[name])
		if err := agentkind.Fit(rebound, name); err != nil && !proto.Equal(after.GetAgents()[name], spec.GetAgents()[name]) {
			return nil, err
		}
	}
	if proto.Equal(before, after) {
		return nil, nil
	}
	return after, nil
}
