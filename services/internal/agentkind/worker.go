package agentkind

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

// worker is a function that an SDK serves from a pool of its own.
var worker = kind{
	keys: []string{"worker"},
	read: func(from source) *eventsv1.Agent {
		return &eventsv1.Agent{Kind: &eventsv1.Agent_Worker{Worker: &eventsv1.WorkerAgent{Pool: wellformed.ReadPool(from.Get("worker"))}}}
	},
	check: func(agent *eventsv1.Agent) error { return wellformed.CheckPool(agent.GetWorker().GetPool()) },
	needs: needsNothing,
	run: func(_ context.Context, task Task, agent *eventsv1.Agent, _ *eventsv1.Work) error {
		return fmt.Errorf("stage %s needs an SDK's function, but `agentloop worker` serves its pool %s; give that worker another --pool", task.Stage(), agent.GetWorker().GetPool())
	},
	fit: func(name string, spec *eventsv1.Pipeline) error {
		if spec.GetWorkspace() == eventsv1.Workspace_WORKSPACE_PROJECT {
			return fmt.Errorf(`agent %q is a worker, which gets hand-offs but no copy of the project; use a command agent, or remove "workspace: project"`, name)
		}
		return nil
	},
}
