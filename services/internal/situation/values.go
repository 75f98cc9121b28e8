package situation

import (
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// Values returns what the templates of a stage, or of an item, refer to.
func Values(state *loop.State, stage *loop.Stage) render.Values {
	values := render.ValuesOf(state.Request.GetGoal(), state.Request.GetInputs())
	switch {
	case stage.Item > 0:
		return values.ForItem(int(stage.Item-1), stage.Value)
	case stage.FansOut():
		return values.ForAnyItem()
	default:
		return values
	}
}
