package loop

import (
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Submit starts a loop, or does nothing if it repeats the request that did.
type Submit struct {
	Request *eventsv1.Submitted
}

func (in Submit) decide(t *transition) error {
	if t.Exists() {
		if t.Request.GetFingerprint() != in.Request.GetFingerprint() {
			return ErrIDTaken
		}
		return nil
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Submitted{Submitted: in.Request}})
	t.startCycle(false)
	return nil
}

// Resume continues an escalated loop, or one whose pool has gone. It leaves an
// ended loop alone, and one that is running elsewhere.
type Resume struct {
	Request *eventsv1.Resumed
	// Seen is the seq at which the person saw the loop. They have not answered
	// a later escalation.
	Seen uint64
	// Orphaned is the loop's pool, if that has gone.
	Orphaned string
}

func (in Resume) decide(t *transition) error {
	escalated := t.Escalation != nil
	if t.Ended() || escalated && in.Seen < t.EscalatedSeq {
		return nil
	}
	if !escalated && in.Orphaned != t.Pool {
		if (in.Request.GetFeedback() != "" || in.Request.GetBudget() != nil) && in.Request.GetPool() != t.Pool {
			return refuse("the loop is running in another command, so it takes no feedback or budget now; interrupt that command first")
		}
		return nil
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Resumed{Resumed: in.Request}})
	if !escalated || len(t.Steps) > 0 {
		return nil
	}
	if spent := t.Spent(t.now); spent != "" && (t.anyStage(Pending) || t.anyStage(Failed)) {
		return refuse("%s; resume with a larger --budget, or cancel", spent)
	}
	t.startCycle(false)
	return nil
}

// Approve accepts a stage's refused work. When no failed stage is left, the
// loop goes on in Pool.
type Approve struct {
	Stage    string
	Approval *eventsv1.StageApproved
	Pool     string
}

func (in Approve) decide(t *transition) error {
	stage, reason := t.Stage(in.Stage), t.Escalation.GetReason()
	switch {
	case stage == nil:
		return refuse("the loop has no stage %q", in.Stage)
	case stage.Approval != nil && stage.Digest == in.Approval.GetDigest():
		return nil
	case reason != eventsv1.Reason_REASON_RETRIES_EXHAUSTED && reason != eventsv1.Reason_REASON_BLOCKED:
		return refuse("no work of this loop waits for approval")
	case stage.Status != Failed:
		return refuse("stage %s has no work waiting; choose from: %s", in.Stage, strings.Join(t.failedStages(), ", "))
	case stage.Digest != in.Approval.GetDigest():
		return refuse("stage %s has delivered other work since you looked; look again", in.Stage)
	case stage.Work.GetConflictingStage() != "":
		return refuse("stage %s never ran, because its hand-offs conflict; resume or cancel the loop", in.Stage)
	case !in.Approval.GetOverride():
		return refuse("stage %s did not pass its gates; to accept its work all the same, add --override", in.Stage)
	}
	t.emit(&eventsv1.Event{Phase: eventsv1.Phase_PHASE_VERIFY, Stage: in.Stage, Kind: &eventsv1.Event_StageApproved{StageApproved: in.Approval}})
	if !t.anyStage(Failed) {
		t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Resumed{Resumed: &eventsv1.Resumed{Pool: in.Pool, By: in.Approval.GetBy()}}})
		t.advance()
	}
	return nil
}

// Cancel withdraws all work and sends the loop to its last Compress. A loop
// that was there already keeps its ending.
type Cancel struct {
	By string
}

func (in Cancel) decide(t *transition) error {
	if t.Ended() {
		return nil
	}
	ending := t.Ending
	if ending == eventsv1.Status_STATUS_UNSPECIFIED {
		ending = eventsv1.Status_STATUS_CANCELLED
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_CancelRequested{CancelRequested: &eventsv1.CancelRequested{By: in.By}}})
	t.endCycle(ending)
	return nil
}
