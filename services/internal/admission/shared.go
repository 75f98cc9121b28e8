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

// SharedInputs returns a request's inputs with those that the operator has set for a shared pipeline.
func SharedInputs(namespace *tenancy.Namespace, name string, given map[string]*eventsv1.Input) (map[string]*eventsv1.Input, error) {
	shared, err := namespace.Shared(name)
	if err != nil {
		return nil, err
	}
	inputs := over(given, nil)
	for _, input := range slices.Sorted(maps.Keys(shared.Inputs)) {
		if inputs[input] != nil {
			return nil, fmt.Errorf("the operator has set the input %q of %s; leave it out", input, name)
		}
		inputs[input] = &eventsv1.Input{Text: shared.Inputs[input]}
	}
	if given[gate.TestCommandInput] != nil && !namespace.Allow.Commands {
		return nil, forbidden(namespace.Name, "the input "+gate.TestCommandInput+" is a command", "have it set under the `inputs` of "+name, allowCommands)
	}
	return inputs, nil
}

// IsShared reports whether a loop from elsewhere runs only what the namespace's pipeline of that name does.
func IsShared(namespace *tenancy.Namespace, submitted *eventsv1.Submitted) bool {
	shared := namespace.Pipelines[submitted.GetShared()]
	if shared == nil {
		return false
	}
	theirs, ours := submitted.GetPipeline(), shared.Parsed.Spec()
	for name, agent := range theirs.GetAgents() {
		if agent.GetProjectName() == "" && !sameButForPrice(agent, ours.GetAgents()[name]) {
			return false
		}
	}
	if distiller := submitted.GetDistiller(); distiller != nil && distiller.GetProjectName() == "" &&
		!slices.ContainsFunc(slices.Collect(maps.Values(ours.GetAgents())), func(own *eventsv1.Agent) bool { return sameButForPrice(distiller, own) }) {
		return false
	}
	tests := shared.Inputs[gate.TestCommandInput]
	for _, input := range ours.GetInputs() {
		if input.GetName() == gate.TestCommandInput {
			tests = cmp.Or(tests, input.GetDefault())
		}
	}
	return submitted.GetInputs()[gate.TestCommandInput].GetText() == tests && proto.Equal(theirs.GetOwnEnvironment(), ours.GetEnvironment()) &&
		slices.EqualFunc(theirs.GetStages(), ours.GetStages(), func(a, b *eventsv1.Stage) bool {
			return proto.Equal(&eventsv1.Stage{Gates: a.GetGates()}, &eventsv1.Stage{Gates: b.GetGates()})
		})
}

func sameButForPrice(agent, declared *eventsv1.Agent) bool {
	same := cmp.Or(proto.CloneOf(declared), &eventsv1.Agent{})
	same.Price = agent.GetPrice()
	return proto.Equal(agent, same)
}

// asOperators returns the namespace as it would be if its operator had declared a shared pipeline's environment there.
func asOperators(namespace *tenancy.Namespace, spec *eventsv1.Pipeline) *tenancy.Namespace {
	widened := *namespace
	widened.Environment = pipeline.MergeEnvironments(namespace.Environment, spec.GetOwnEnvironment())
	return &widened
}
