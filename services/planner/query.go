package planner

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// maxTopicBytes keeps a long goal from being sent whole for every stage.
const maxTopicBytes = 16 << 10

func query(state *loop.State, stage *loop.Stage, topic []string, failures []*loop.Failure) *servicev1.Query {
	about := strings.Join(topic, "\n")
	words := []string{strings.ToValidUTF8(about[:min(len(about), maxTopicBytes)], "")}
	for _, failure := range failures {
		words = append(words, situation.Findings(failure)...)
	}
	q := &servicev1.Query{
		Text:    strings.TrimSpace(strings.Join(words, "\n")),
		Context: strings.Join([]string{state.Pipeline().GetName(), stage.Spec.GetRole(), stage.Spec.GetPrompt()}, "\n"),
	}
	if q.GetText() == "" {
		q.Text, q.Context = q.GetContext(), ""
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
	return q
}
