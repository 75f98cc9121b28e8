package books

import (
	"crypto/sha256"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Kinds are those of an action.
var Kinds = []string{"approve", "override", "reject", "resume", "cancel", "pause", "unpause"}

// Key makes any values one token of a subject.
func Key(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", fmt.Sprintln(values...)))
	return fmt.Sprintf("%x", sum[:16])
}

// loopKey tells a loop from an expired one that had its ID.
func loopKey(id string, state *loop.State) string {
	return Key(id, state.Created.UnixNano())
}

// Spending returns what a loop used in a month, as a view that has only what a report needs, or nil.
func Spending(id string, state *loop.State, month string) *servicev1.Loop {
	used := state.Monthly[month]
	if used.GetInputTokens()+used.GetOutputTokens() <= 0 && used.GetCostUsd() <= 0 {
		return nil
	}
	return &servicev1.Loop{
		Id: id, Seq: state.Seq, Pipeline: state.Pipeline().GetName(), Shared: state.Request.GetShared(), Labels: state.Request.GetLabels(), Usage: used,
	}
}

// Actions returns what people decided in some of a loop's events, which hold whole transitions.
func Actions(id string, events []*eventsv1.Event) (actions []*servicev1.Action) {
	for i, event := range events {
		var action *servicev1.Action
		switch kind := event.GetKind().(type) {
		case *eventsv1.Event_StageApproved:
			verdict := kind.StageApproved
			action = &servicev1.Action{Kind: "approve", By: verdict.GetBy(), Digest: verdict.GetDigest(), Reason: verdict.GetReason()}
			if verdict.GetOverride() {
				action.Kind = "override"
			}
		case *eventsv1.Event_StageRejected:
			verdict := kind.StageRejected
			action = &servicev1.Action{Kind: "reject", By: verdict.GetBy(), Digest: verdict.GetDigest(), Reason: verdict.GetReason()}
		case *eventsv1.Event_CancelRequested:
			action = &servicev1.Action{Kind: "cancel", By: kind.CancelRequested.GetBy()}
		case *eventsv1.Event_Resumed:
			if kind.Resumed.GetBy() == "" || i > 0 && isVerdict(events[i-1]) && events[i-1].GetTime().AsTime().Equal(event.GetTime().AsTime()) {
				continue
			}
			action = &servicev1.Action{Kind: "resume", By: kind.Resumed.GetBy(), Reason: kind.Resumed.GetFeedback()}
		default:
			continue
		}
		action.Id, action.Time = Key(id, event.GetSeq(), event.GetTime().AsTime().UnixNano()), event.GetTime()
		action.LoopId, action.Stage, action.Reason = id, event.GetStage(), Brief(action.GetReason())
		actions = append(actions, action)
	}
	return actions
}

func isVerdict(event *eventsv1.Event) bool {
	return event.GetStageApproved() != nil || event.GetStageRejected() != nil
}

// Brief cuts a reason to what an action keeps.
func Brief(reason string) string { return fmt.Sprintf("%.1000s", reason) }
