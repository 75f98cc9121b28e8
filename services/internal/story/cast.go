package story

import (
	"cmp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// cast is who does each stage, where, and with which cases.
type cast struct {
	stages map[string]*eventsv1.Stage
	agents map[string]*eventsv1.Agent
	given  map[string][]string
	// items holds the length of each fan-out's list.
	items  map[string]int32
	byPool bool
	pool   string
}

func castOf(request *eventsv1.Submitted) cast {
	c := cast{
		stages: map[string]*eventsv1.Stage{}, given: map[string][]string{}, items: map[string]int32{},
		byPool: request.GetByPool(), pool: request.GetPool(),
	}
	c.adopt(request.GetPipeline())
	return c
}

func (c *cast) adopt(pipeline *eventsv1.Pipeline) {
	c.agents = pipeline.GetAgents()
	for _, stage := range pipeline.GetStages() {
		c.stages[stage.GetId()] = stage
	}
}

func (c *cast) plan(planned *eventsv1.Planned) {
	if planned.GetDraft() != nil {
		c.adopt(planned.GetDraft().GetPipeline())
	}
	for _, stage := range planned.GetStages() {
		c.given[stage.GetId()] = stage.GetCases()
	}
}

func (c *cast) recast(resumed *eventsv1.Resumed) {
	c.pool = cmp.Or(resumed.GetPool(), c.pool)
	if resumed.GetSettings() != nil {
		c.agents = resumed.GetSettings().GetAgents()
	}
}

func (c *cast) poolOf(stage, named string) string {
	if !c.byPool {
		return ""
	}
	return cmp.Or(named, c.stages[stage].GetPool(), c.pool)
}

func (c *cast) agentTask(stage string) *Task {
	spec := c.stages[stage]
	return &Task{Pool: c.poolOf(stage, ""), Role: spec.GetRole(), Agent: c.agents[spec.GetAgent()]}
}
