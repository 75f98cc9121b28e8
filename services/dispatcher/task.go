package dispatcher

import (
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

// describe returns all that a worker needs to do a task.
func describe(state *loop.State, step *loop.Step) (*servicev1.Task, error) {
	stage, request := state.Stage(step.Stage), state.Request
	feedback := []string{stage.Feedback}
	for _, hint := range state.Hints {
		feedback = append(feedback, "A person says: "+hint)
	}
	task := &servicev1.Task{
		Stage: step.Stage, Role: stage.Spec.GetRole(), Cycle: state.Cycle,
		Goal: request.GetGoal(), Inputs: request.GetInputs(), Language: request.GetLanguage(),
		Outputs: stage.Spec.GetOutputs(), Notes: stage.Spec.GetNotes(),
		Feedback: strings.TrimSpace(strings.Join(feedback, "\n\n")), Cases: stage.Cases,
		Snapshot: request.GetSnapshot(), Environment: state.Pipeline().GetEnvironment(),
		Timeout: durationpb.New(state.Timeout(step)), MaxRedeliveries: request.GetMaxRedeliveries(),
	}
	if step.Kind == loop.CheckTask {
		task.Kind = &servicev1.Task_Check{Check: step.Check}
		if on := step.Check.GetOnStage(); on != "" {
			task.HandOffs = []*servicev1.HandOff{{Stage: on, Files: state.Tree(on)}}
		}
		return task, nil
	}
	for _, needed := range state.Upstream(step.Stage) {
		task.HandOffs = append(task.HandOffs, &servicev1.HandOff{Stage: needed.Spec.GetId(), Files: needed.Work.GetFiles()})
	}
	prompt, err := render.ValuesOf(request.GetGoal(), request.GetInputs()).Text(stage.Spec.GetPrompt())
	task.Kind = &servicev1.Task_Agent{Agent: &servicev1.AgentTask{
		Agent: state.Pipeline().GetAgents()[stage.Spec.GetAgent()], Prompt: rpc.Text(prompt), PassCriteria: stage.Spec.GetPassCriteria(),
	}}
	return task, err
}
