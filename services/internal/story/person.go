package story

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// escalate closes the cycle, so that the trace of a stuck loop holds it. Only an approval leaves it to go on.
func (s *Story) escalate(escalated *eventsv1.Escalated) {
	s.dropLanes()
	if escalated.GetReason() != eventsv1.Reason_REASON_APPROVAL {
		s.closeCycle()
	}
	s.person = s.open(Person, cmp.Or(s.cycle, s.loop), s.now)
	s.person.Reason, s.person.Why = escalated.GetReason(), escalated.GetDetail()
}

func (s *Story) dropLanes() {
	s.halted = 0
	if own := s.lanes[place{}]; own != nil {
		s.halted = own.phase
	}
	// Items go before their stage.
	for _, l := range slices.Backward(s.sortedLanes()) {
		s.closeLane(place{l.unit.Stage, l.unit.Item}, Stopped)
	}
}

// answer ends the wait for a person, if there is one.
func (s *Story) answer(by string) {
	if s.person != nil {
		s.person.By = by
		s.close(s.person, s.now)
		s.person = nil
	}
}

func (s *Story) resume(resumed *eventsv1.Resumed, lastEvent time.Time) {
	s.recast(resumed)
	if s.person != nil {
		if s.answer(resumed.GetBy()); s.halted != 0 {
			s.beginPhase(s.halted)
		}
		return
	}
	// Nothing says when the command ended, so its work counts until its last sign of life.
	s.close(s.open(Interruption, cmp.Or(s.cycle, s.loop), lastEvent), s.now)
	for _, l := range s.sortedLanes() {
		if l.doing != nil {
			s.requeue(l, Stopped, lastEvent)
		}
	}
}
