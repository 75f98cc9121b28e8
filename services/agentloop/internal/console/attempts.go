package console

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const findingsShown = 50

// attempt is work that was delivered, and what became of it.
type attempt struct {
	// Seq is that of the event that brought the work, and names its files for good.
	Seq      uint64           `json:"seq"`
	Cycle    int32            `json:"cycle"`
	Outcome  string           `json:"outcome"`
	Digest   string           `json:"digest"`
	Summary  string           `json:"summary"`
	Blocked  string           `json:"blocked"`
	Feedback string           `json:"feedback"`
	Usage    account.Usage    `json:"usage"`
	Verdicts []verdictJSON    `json:"verdicts"`
	Cases    []caseJSON       `json:"cases"`
	Approval *etapas.Approval `json:"approval"`

	work work
}

const verifying = "verifying"

// attemptLog keeps the attempts that the state machine forgets: those at every
// stage, or at every fan-out's item of one number.
type attemptLog struct {
	item    int32
	byStage map[string][]attempt
	// state lacks the events that are unplayed.
	state    *loop.State
	unplayed []*eventsv1.Event
}

func newAttemptLog(item int32) *attemptLog {
	return &attemptLog{item: item, byStage: map[string][]attempt{}, state: new(loop.State)}
}

func outcomeOf(event *eventsv1.Event) string {
	switch event.GetKind().(type) {
	case *eventsv1.Event_WorkDelivered:
		return verifying
	case *eventsv1.Event_StagePassed:
		return "passed"
	case *eventsv1.Event_StageFailed:
		return "failed"
	case *eventsv1.Event_ApprovalRequested:
		return "awaiting"
	case *eventsv1.Event_StageApproved:
		return "approved"
	case *eventsv1.Event_StageRejected:
		return "rejected"
	}
	return ""
}

// current returns the state after every event so far.
func (l *attemptLog) current() *loop.State {
	l.state, l.unplayed = loop.Replay(l.state, l.unplayed), nil
	return l.state
}

func (l *attemptLog) add(event *eventsv1.Event) {
	l.unplayed = append(l.unplayed, event)
	outcome := outcomeOf(event)
	if outcome == "" || event.GetItem() != l.item {
		return
	}
	unit, earlier := l.current().Unit(event.GetStage(), l.item), l.byStage[event.GetStage()]
	if unit == nil {
		return
	}
	now := attempt{
		Seq: event.GetSeq(), Cycle: event.GetCycle(), Outcome: outcome, Digest: unit.Digest, work: workOf(l.state.ForItem(event.GetStage(), l.item), unit.Work.GetFiles()),
		Summary: clip(unit.Work.GetSummary(), textLength), Blocked: clip(unit.Work.GetBlocked(), textLength), Feedback: clip(unit.Feedback, textLength),
		Usage: usageOf(unit.Work.GetUsage()), Verdicts: verdictsOf(unit.Verdicts), Cases: []caseJSON{},
	}
	for _, given := range l.state.Stage(event.GetStage()).Cases {
		now.Cases = append(now.Cases, caseOf(given))
	}
	if approval := unit.Approval; approval != nil {
		now.Approval = &etapas.Approval{By: approval.GetBy(), Reason: clip(approval.GetReason(), textLength), Override: approval.GetOverride()}
	}
	// A fan-out delivers nothing itself, so its verdict is all there is of its attempt.
	byPerson := event.GetStageApproved() != nil || event.GetStageRejected() != nil
	if last := len(earlier) - 1; last >= 0 && (byPerson || outcome != verifying && earlier[last].Outcome == verifying) {
		now.Seq, now.Cycle, earlier = earlier[last].Seq, earlier[last].Cycle, earlier[:last:last]
	}
	l.byStage[event.GetStage()] = append(earlier, now)
}

type verdictJSON struct {
	etapas.Verdict
	// More counts the findings that are left out.
	More int `json:"more"`
}

func verdictsOf(verdicts []*eventsv1.Verdict) []verdictJSON {
	all := []verdictJSON{}
	for _, verdict := range verdicts {
		shown := verdictJSON{etapas.VerdictOf(verdict), max(0, len(verdict.GetFindings())-findingsShown)}
		shown.Findings, shown.Details = shown.Findings[:len(shown.Findings)-shown.More], nil
		for i := range shown.Findings {
			shown.Findings[i].Message = clip(shown.Findings[i].Message, textLength)
		}
		all = append(all, shown)
	}
	return all
}

func (c *console) attemptsOf(ctx context.Context, r request) (found []attempt, err error) {
	err = c.recall(ctx, r, func(h *history) error {
		found = etapas.List(h.attempts(r.Get("stage"), int32(r.number("item"))))
		return nil
	})
	return found, err
}

func (c *console) attempts(ctx context.Context, r request) (any, error) {
	return c.attemptsOf(ctx, r)
}
