package loop

import (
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
// ended loop alone, one that is running elsewhere, and one that waits for approval.
type Resume struct {
	Request *eventsv1.Resumed
	// Seen is the seq at which the person saw the loop. They have not answered
	// a later escalation.
	Seen uint64
	// Orphaned is the loop's pool, if that has gone.
	Orphaned string
}

func (in Resume) decide(t *transition) error {
	escalated, reason := t.Escalation != nil, t.Escalation.GetReason()
	if t.Ended() || escalated && in.Seen < t.EscalatedSeq {
		return nil
	}
	if reason == eventsv1.Reason_REASON_APPROVAL {
		if in.Request.GetFeedback() != "" || in.Request.GetBudget() != nil {
			return refuse("the loop waits for a verdict, so it takes no feedback or budget now; approve the work, or reject it with --reason")
		}
		return nil
	}
	if !escalated && in.Orphaned != t.Pool {
		switch {
		case in.Request.GetFeedback() == "" && in.Request.GetBudget() == nil:
		case t.Request.GetByPool():
			// A repeat of the call that resumed it changes nothing, and is no mistake.
			if t.EscalatedSeq == 0 || in.Seen > t.EscalatedSeq {
				return refuse("the loop is running, so it takes no feedback or budget now; wait until it needs a person")
			}
		case in.Request.GetPool() != t.Pool:
			return refuse("the loop is running in another command, so it takes no feedback or budget now; interrupt that command first")
		}
		return nil
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Resumed{Resumed: in.Request}})
	needsBudget := reason == eventsv1.Reason_REASON_BUDGET || escalated && len(t.Steps) == 0 && (t.anyStage(Pending) || t.anyStage(Failed))
	if spent := t.Spent(t.now); spent != "" && needsBudget {
		return refuse("%s; resume with a larger --budget, or cancel", spent)
	}
	if escalated && len(t.Steps) == 0 {
		t.startCycle(false)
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
