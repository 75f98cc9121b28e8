// Package admission holds a loop to what its namespace's operator allows.
//
// Everything in a request is the submitter's, the project's settings included.
// Only what the namespace itself declares is the operator's. An open namespace
// admits everything, unchanged.
package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// WithOperator returns a project's settings with the operator's laid over them.
// Its agents say where they came from, as pipeline.FromProject has them do.
func WithOperator(namespace *tenancy.Namespace, project pipeline.Request) pipeline.Request {
	project.Agents = pipeline.FromProject(over(project.Agents, namespace.Agents))
	project.Prices = over(project.Prices, namespace.Prices)
	project.Environment = pipeline.MergeEnvironments(namespace.Environment, project.Environment)
	return project
}

func over[V any](under, top map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, under)
	maps.Copy(both, top)
	return both
}

// Admit refuses a loop that brings what it may not. Otherwise it confines the
// loop's agents, prices and budget in place. The loop must have been bound with
// the settings that WithOperator returned.
func Admit(namespace *tenancy.Namespace, submitted *eventsv1.Submitted) error {
	if namespace.Open {
		return nil
	}
	spec := submitted.GetPipeline()
	submitted.Allowance = allowanceOf(namespace)
	// What a shared pipeline itself brings is the operator's.
	shared := submitted.GetShared() != ""
	if shared {
		namespace, submitted.Allowance.Commands = asOperators(namespace, spec), true
	}
	for _, name := range slices.Sorted(maps.Keys(spec.GetAgents())) {
		agent := spec.GetAgents()[name]
		err := admitAgent(namespace, agent, shared && agent.GetProjectName() == "")
		if undrafted := len(spec.GetStages()) == 0; err != nil && undrafted && name != pipeline.DefaultAgent {
			delete(spec.GetAgents(), name) // The draft must do without it.
		} else if err != nil {
			return fmt.Errorf("%sagent %q %w", userOf(spec, name), name, err)
		}
	}
	if err := admitAgent(namespace, submitted.GetPlanner(), false); err != nil {
		return fmt.Errorf("the planner %w", err)
	}
	if err := Distiller(namespace, submitted.GetDistiller(), shared); err != nil {
		return fmt.Errorf("the distiller %w", err)
	}
	if err := cmp.Or(
		Stages(submitted.GetAllowance(), spec.GetStages()), environment(namespace, spec.GetEnvironment()),
		Pool(namespace, submitted.GetPool()), checkBudget(spec.GetBudget()),
	); err != nil {
		return err
	}
	spec.Budget = capped(spec.GetBudget(), namespace.Budget)
	return nil
}

// Rebind is pipeline.Rebind, held to what the namespace allows now.
func Rebind(namespace *tenancy.Namespace, submitted *eventsv1.Submitted, project pipeline.Request) (*eventsv1.Settings, error) {
	if project.Environment == nil && namespace.Environment != nil {
		// Or the operator's would pass for a project that has dropped its own.
		project.Environment = submitted.GetPipeline().GetEnvironment()
	}
	rebound, err := pipeline.Rebind(submitted, WithOperator(namespace, project))
	if err != nil || namespace.Open {
		return rebound, err
	}
	before := SettingsOf(submitted)
	after := proto.CloneOf(cmp.Or(rebound, before))
	resumed := &eventsv1.Submitted{
		Pipeline: &eventsv1.Pipeline{
			Stages: submitted.GetPipeline().GetStages(), Agents: after.GetAgents(), Environment: after.GetEnvironment(),
			OwnEnvironment: submitted.GetPipeline().GetOwnEnvironment(),
		},
		Planner: after.GetPlanner(), Distiller: after.GetDistiller(), Shared: submitted.GetShared(),
	}
	if err := Admit(namespace, resumed); err != nil || proto.Equal(before, SettingsOf(resumed)) {
		return nil, err
	}
	return SettingsOf(resumed), nil
}

// SettingsOf returns what a loop took from its project.
func SettingsOf(submitted *eventsv1.Submitted) *eventsv1.Settings {
	spec := submitted.GetPipeline()
	return &eventsv1.Settings{Agents: spec.GetAgents(), Environment: spec.GetEnvironment(), Planner: submitted.GetPlanner(), Distiller: submitted.GetDistiller()}
}

func userOf(spec *eventsv1.Pipeline, agent string) string {
	for _, stage := range spec.GetStages() {
		if stage.GetAgent() == agent || slices.ContainsFunc(stage.GetGates(), func(judge *eventsv1.Gate) bool { return gate.AgentOf(judge) == agent }) {
			return fmt.Sprintf("stage %q: ", stage.GetId())
		}
	}
	return ""
}

// forbidden completes a sentence about an agent, a gate or the environment.
func forbidden(namespace, deed, remedy, setting string) error {
	return fmt.Errorf("%s, which the namespace %q does not allow; %s, or ask its operator for `%s`", deed, namespace, remedy, setting)
}

const allowCommands = "allow.commands: true"
