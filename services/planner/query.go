package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

func query(ctx context.Context, search *situation.Search, state *loop.State, stage *loop.Stage, failures []*loop.Failure) (*servicev1.Query, error) {
	q, err := search.Query(ctx, failures, state.Upstream(stage.Spec.GetId()))
	if err != nil {
		return nil, err
	}
	q.Context = strings.Join([]string{state.Pipeline().GetName(), stage.Spec.GetRole(), stage.Spec.GetPrompt()}, "\n")
	// In a project, a stage's outputs are files that it is about to touch.
	if state.Pipeline().GetWorkspace() == eventsv1.Workspace_WORKSPACE_PROJECT {
		q.Files = append(q.Files, stage.Spec.GetOutputs()...)
	}
	if q.GetText() == "" {
		q.Text, q.Context = search.Masked(q.GetContext()), ""
	}
	// Whatever their rank, a stage gets the cases of its own failures, newest
	// first, and the best of each type that Learn found for the loop.
	for _, saved := range slices.Backward(state.Saved) {
		index := slices.IndexFunc(state.Failures, func(failure loop.Failure) bool { return failure.Seq == saved.GetFailure() })
		if index >= 0 && (state.Failures[index].Stage == stage.Spec.GetId() || slices.Contains(failures, &state.Failures[index])) {
			q.Include = append(q.Include, saved.GetFile())
		}
	}
	for _, kind := range []eventsv1.CaseType{eventsv1.CaseType_CASE_TYPE_NEGATIVE, eventsv1.CaseType_CASE_TYPE_POSITIVE} {
		if index := slices.IndexFunc(state.Learned, func(found *eventsv1.Case) bool { return found.GetType() == kind }); index >= 0 {
			q.Found = append(q.Found, state.Learned[index].GetFile())
		}
	}
	return q, nil
}
