package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

func allowanceOf(namespace *tenancy.Namespace) *eventsv1.Allowance {
	return &eventsv1.Allowance{Namespace: namespace.Name, Commands: namespace.Allow.Commands, Pools: slices.Sorted(maps.Keys(namespace.Pools))}
}

// Stages refuses stages, given or drafted, that go beyond a loop's allowance. A
// nil allowance admits all.
func Stages(allowance *eventsv1.Allowance, stages []*eventsv1.Stage) error {
	if allowance == nil {
		return nil
	}
	for _, stage := range stages {
		err := pool(allowance, stage.GetPool())
		for _, spec := range stage.GetGates() {
			err = cmp.Or(err, pool(allowance, gate.PoolOf(spec)))
			if err == nil && gate.RunsCommand(spec) && !allowance.GetCommands() {
				err = forbidden(allowance.GetNamespace(), "the "+spec.GetKind()+" gate runs a command", "use a gate that reads files", allowCommands)
			}
		}
		if err != nil {
			return fmt.Errorf("stage %q: %w", stage.GetId(), err)
		}
	}
	return nil
}

// Pool refuses a pool that the namespace does not declare. An empty name passes.
func Pool(namespace *tenancy.Namespace, name string) error {
	if namespace.Open {
		return nil
	}
	return pool(allowanceOf(namespace), name)
}

func pool(allowance *eventsv1.Allowance, name string) error {
	if name == "" || slices.Contains(allowance.GetPools(), name) {
		return nil
	}
	return fmt.Errorf("the namespace %q has no pool %.70q; use one of its own (%s), or ask its operator to add it under `pools`",
		allowance.GetNamespace(), name, yamlfile.List(allowance.GetPools()))
}
