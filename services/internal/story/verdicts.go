package story

import (
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

func (s *Story) addVerdicts(at place, e *eventsv1.Event) {
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_StagePassed:
		s.judge(at, Passed, kind.StagePassed.GetVerdicts())
	case *eventsv1.Event_StageFailed:
		s.judge(at, Failed, kind.StageFailed.GetVerdicts())
	case *eventsv1.Event_ApprovalRequested:
		s.judge(at, Passed, kind.ApprovalRequested.GetVerdicts())
		s.asked[at.stage] = s.now
	case *eventsv1.Event_StageApproved:
		s.decide(at, true, kind.StageApproved.GetBy(), kind.StageApproved.GetReason())
	case *eventsv1.Event_StageRejected:
		s.decide(at, false, kind.StageRejected.GetBy(), kind.StageRejected.GetReason())
	}
}

// judge has each Gate last as long as the verifier's last pass, which gave all the verdicts.
func (s *Story) judge(at place, outcome Outcome, verdicts []*eventsv1.Verdict) {
	l, start := s.toVerify(at), s.now
	if s.takeUp(l); l.doing != nil && l.doing.Kind == Service {
		start = l.doing.Start
	}
	s.finish(l, "", s.now)
	for _, verdict := range verdicts {
		s.close(s.gate(l.unit, verdict, start), s.now)
	}
	s.closeLane(at, outcome)
}

// decide records a person's verdict, as a Gate that lasts from when it was asked for.
func (s *Story) decide(at place, passed bool, by, reason string) {
	verify, start := s.phase(eventsv1.Phase_PHASE_VERIFY), s.now
	if asked, ok := s.asked[at.stage]; ok {
		start = later(asked, verify.Start)
		delete(s.asked, at.stage)
	}
	verdict := &eventsv1.Verdict{Gate: loop.ApprovalGate, Passed: passed}
	if reason != "" {
		verdict.Findings = []*eventsv1.Finding{{Message: reason}}
	}
	gate := s.gate(verify, verdict, start)
	gate.Stage, gate.By = at.stage, by
	s.close(gate, s.now)
}

func (s *Story) gate(parent *Interval, verdict *eventsv1.Verdict, start time.Time) *Interval {
	gate := s.open(Gate, parent, start)
	gate.Phase, gate.Verdict, gate.Outcome = eventsv1.Phase_PHASE_VERIFY, verdict, Passed
	if !verdict.GetPassed() {
		gate.Outcome = Failed
	}
	return gate
}
