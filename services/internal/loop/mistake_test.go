package loop

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// mistake is a bug in a service or in Decide: an event that nothing has checked.
type mistake struct {
	event *eventsv1.Event
	// forgetful leaves out what should follow it.
	forgetful bool
}

func (m mistake) decide(t *transition) error {
	if t.emit(m.event); !m.forgetful && m.event.GetStep() != 0 && t.broken == nil {
		t.advance()
	}
	return nil
}

// mistake returns an event that the oracle forbids now, or that leaves the loop waiting for nothing. It may find none.
func (s *simulation) mistake() Input {
	event := []*eventsv1.Event{
		{Kind: &eventsv1.Event_Ended{Ended: &eventsv1.Ended{Status: eventsv1.Status_STATUS_FAILED}}},
		{Kind: &eventsv1.Event_CycleStarted{CycleStarted: &eventsv1.CycleStarted{Retry: s.odds(2)}}},
		{Kind: &eventsv1.Event_CycleEnded{CycleEnded: &eventsv1.CycleEnded{Ending: eventsv1.Status_STATUS_COMPLETED}}},
		{Kind: &eventsv1.Event_StageReady{StageReady: &eventsv1.StageReady{}}, Stage: s.Stages[s.random.IntN(len(s.Stages))].Spec.GetId()},
	}[s.random.IntN(4)]
	if len(s.Steps) > 0 && s.odds(2) {
		step := s.Steps[s.random.IntN(len(s.Steps))]
		event = &eventsv1.Event{Step: step.ID, Stage: step.Stage, Item: step.Item}
		switch {
		case step.Kind == Plan && s.odds(2):
			event.Kind = &eventsv1.Event_Planned{Planned: s.planOf()}
			return mistake{event, true}
		case step.Kind == Plan:
			event.Kind = &eventsv1.Event_Planned{Planned: &eventsv1.Planned{}}
		case step.Kind == Verify:
			stale := &eventsv1.StagePassed{Digest: "of earlier work", Verdicts: []*eventsv1.Verdict{{Gate: "file", Passed: true}}}
			event.Kind = &eventsv1.Event_StagePassed{StagePassed: []*eventsv1.StagePassed{stale, {Digest: s.Unit(step.Stage, step.Item).Digest}}[s.random.IntN(2)]}
		case step.Kind == AgentTask:
			event.Kind = &eventsv1.Event_WorkDelivered{WorkDelivered: &eventsv1.WorkDelivered{Attempt: step.Attempt - 1}}
		}
	}
	if event.GetKind() == nil || s.oracle.judge(event) == 0 {
		return nil
	}
	return mistake{event, false}
}
