package loop

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// ApprovalGate is the kind of gate that only a person can pass.
const ApprovalGate = "approval"

func isApproval(gate *eventsv1.Gate) bool { return gate.GetKind() == ApprovalGate }

// NeedsApproval reports whether the stage has an approval gate. A fan-out is approved whole.
func (s *Stage) NeedsApproval() bool {
	return s.Item == 0 && slices.ContainsFunc(s.Spec.GetGates(), isApproval)
}

func (s *State) approvalsWanted() string {
	var wanted []string
	for _, id := range s.stagesThat(Awaiting) {
		gates := s.Stage(id).Spec.GetGates()
		if group := gates[slices.IndexFunc(gates, isApproval)].GetOptions().GetFields()["by"].GetStringValue(); group != "" {
			id += " (by " + group + ")"
		}
		wanted = append(wanted, id)
	}
	return "approval is wanted for " + strings.Join(wanted, ", ")
}

func approvedVerdict(approved *eventsv1.StageApproved) *eventsv1.Verdict {
	return &eventsv1.Verdict{Gate: ApprovalGate, Passed: true, Details: signed(approved.GetBy(), approved.GetReason())}
}

func rejectedVerdict(rejected *eventsv1.StageRejected) *eventsv1.Verdict {
	why := &eventsv1.Finding{Message: "a person rejected the work: " + cmp.Or(rejected.GetReason(), "no reason was given")}
	return &eventsv1.Verdict{Gate: ApprovalGate, Findings: []*eventsv1.Finding{why}, Details: signed(rejected.GetBy(), rejected.GetReason())}
}

func signed(by, reason string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"by": structpb.NewStringValue(by), "reason": structpb.NewStringValue(reason)}}
}

// Approve accepts the work that waits at a stage, or with an override, its
// refused work. If that is all the loop waited for, it goes on in Pool.
type Approve struct {
	Stage    string
	Approval *eventsv1.StageApproved
	Pool     string
}

func (in Approve) decide(t *transition) error {
	if stage := t.Stage(in.Stage); stage != nil && stage.Approval != nil && stage.Digest == in.Approval.GetDigest() {
		return nil
	}
	stage, err := t.waitingWork(in.Stage, in.Approval.GetDigest())
	if err != nil {
		return err
	}
	refused := stage.Status == Failed
	switch {
	case stage.FansOut() && stage.Fan == nil:
		return refuse("stage %s never ran, because it has no list of items; resume or cancel the loop", in.Stage)
	case refused && stage.Work.GetConflictingStage() != "":
		return refuse("stage %s never ran, because its hand-offs conflict; resume or cancel the loop", in.Stage)
	case refused && !in.Approval.GetOverride():
		return refuse("stage %s did not pass its gates; to accept its work all the same, add --override", in.Stage)
	}
	approved := &eventsv1.StageApproved{Digest: stage.Digest, By: in.Approval.GetBy(), Reason: in.Approval.GetReason(), Override: refused}
	t.emit(&eventsv1.Event{Phase: eventsv1.Phase_PHASE_VERIFY, Stage: in.Stage, Kind: &eventsv1.Event_StageApproved{StageApproved: approved}})
	t.goOn(in.Pool, approved.GetBy(), refused && !t.anyStage(Failed))
	return nil
}

// Reject refuses the work that waits at a stage, which spends a retry. Of work
// that its gates refused already, it is a resume with the reason as feedback.
type Reject struct {
	Stage     string
	Rejection *eventsv1.StageRejected
	Pool      string
	// Seen is the seq at which the person saw the loop, or zero. The digest alone cannot tell an attempt from an identical one.
	Seen uint64
}

func (in Reject) decide(t *transition) error {
	seen := cmp.Or(in.Seen, t.Seq)
	if stage := t.Stage(in.Stage); stage != nil && stage.sentBack > seen {
		return nil
	}
	stage, err := t.waitingWork(in.Stage, in.Rejection.GetDigest())
	if err != nil {
		return err
	}
	if stage.Delivered > seen {
		return otherWork(in.Stage)
	}
	if stage.Status == Failed {
		return Resume{Request: &eventsv1.Resumed{Pool: in.Pool, By: in.Rejection.GetBy(), Feedback: in.Rejection.GetReason()}, Seen: t.Seq}.decide(t)
	}
	t.emit(&eventsv1.Event{Phase: eventsv1.Phase_PHASE_VERIFY, Stage: in.Stage, Kind: &eventsv1.Event_StageRejected{StageRejected: in.Rejection}})
	t.goOn(in.Pool, in.Rejection.GetBy(), false)
	return nil
}

// waitingWork returns the stage if a person may now give a verdict on the work with this digest.
func (t *transition) waitingWork(id, digest string) (*Stage, error) {
	waiting := t.stagesThat(Awaiting)
	if t.awaitsRetries() {
		waiting = append(waiting, t.stagesThat(Failed)...)
	}
	switch stage := t.Stage(id); {
	case stage == nil:
		return nil, refuse("the loop has no stage %q", id)
	case len(waiting) == 0 || t.Ending != eventsv1.Status_STATUS_UNSPECIFIED:
		return nil, refuse("no work of this loop waits for approval")
	case !slices.Contains(waiting, id):
		return nil, refuse("stage %s has no work waiting; choose from: %s", id, strings.Join(waiting, ", "))
	case stage.Digest != digest:
		return nil, otherWork(id)
	case slices.ContainsFunc(t.Steps, func(step Step) bool { return step.Stage == "" }):
		return nil, refuse("the loop is between cycles, and may yet redo stage %s; try again when it has planned", id)
	default:
		return stage, nil
	}
}

func otherWork(stage string) error {
	return refuse("stage %s has delivered other work since you looked; look again", stage)
}

// sendBackRefused notes that a resume answers for all the work that gates have refused.
func (s *State) sendBackRefused() {
	for i := range s.Stages {
		if s.Stages[i].Status == Failed && s.awaitsRetries() {
			s.Stages[i].sentBack = s.Seq
		}
	}
}

func (s *State) awaitsRetries() bool {
	reason := s.Escalation.GetReason()
	return reason == eventsv1.Reason_REASON_RETRIES_EXHAUSTED || reason == eventsv1.Reason_REASON_BLOCKED
}

// goOn moves the loop after a person's verdict, unless it waits for something else too.
func (t *transition) goOn(pool, by string, answered bool) {
	if answered || t.Escalation.GetReason() == eventsv1.Reason_REASON_APPROVAL {
		t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Resumed{Resumed: &eventsv1.Resumed{Pool: pool, By: by}}})
	}
	if t.Escalation == nil {
		t.advance()
	}
}
