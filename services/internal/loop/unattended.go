package loop

import (
	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Probe takes up a loop that an outage stopped, where it stood. It grants no retry and no cycle.
// Like the other inputs here it is for the loop as it was at the seq Seen, so of several servers one acts.
type Probe struct{ Seen uint64 }

func (in Probe) decide(t *transition) error {
	if t.Seq != in.Seen || !t.Escalation.GetOutage() {
		return ErrStale
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Resumed{Resumed: &eventsv1.Resumed{Probe: true}}})
	if len(t.Steps) == 0 {
		t.advance()
	}
	return nil
}

// Remind records that an escalation has passed a deadline.
type Remind struct{ Seen uint64 }

func (in Remind) decide(t *transition) error {
	if t.Seq != in.Seen || t.Escalation == nil {
		return ErrStale
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Reminded{Reminded: &eventsv1.Reminded{}}})
	return nil
}

// Expire cancels a loop that nobody has answered.
type Expire struct {
	Seen uint64
	By   string
}

func (in Expire) decide(t *transition) error {
	if t.Seq != in.Seen || t.Escalation == nil {
		return ErrStale
	}
	return Cancel{By: in.By}.decide(t)
}

// probing reports whether a step does what the outage stopped. One fault of it shows that the outage lasts.
func (s *State) probing(step *Step) bool {
	return s.Probes > 0 && step != nil && step.Kind == s.struck.Kind && step.Stage == s.struck.Stage && step.Item == s.struck.Item
}

// trackWait sees each event before it is applied.
func (s *State) trackWait(e *eventsv1.Event) {
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_StepDeferred:
		// An escalation for an outage follows its step's last fault at once.
		if step := s.Step(e.GetStep()); s.Probes == 0 || step.Faults >= s.Request.GetMaxRedeliveries() {
			s.struck = Step{Kind: step.Kind, Stage: step.Stage, Item: step.Item}
		}
	case *eventsv1.Event_Escalated:
		if !kind.Escalated.GetOutage() {
			s.Probes = 0
		}
		if s.Probes == 0 {
			s.Unanswered, s.Reminded = s.Updated, s.Updated
		}
	case *eventsv1.Event_Reminded:
		s.Reminded = s.Updated
	case *eventsv1.Event_Resumed:
		if s.Probes++; !kind.Resumed.GetProbe() {
			s.Probes = 0
		}
	case *eventsv1.Event_CancelRequested, *eventsv1.Event_CycleStarted:
		s.Probes = 0
	case *eventsv1.Event_TaskStarted, *eventsv1.Event_TaskProgressed, *eventsv1.Event_TaskPaused, *eventsv1.Event_StepDue:
	default:
		if s.probing(s.Step(e.GetStep())) {
			s.Probes = 0
		}
	}
}
