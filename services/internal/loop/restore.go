package loop

import (
	"errors"
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Audit is Replay for events that come from outside the log. It refuses any that Decide could not have made.
func Audit(events []*eventsv1.Event) (state *State, err error) {
	if len(events) == 0 || events[0].GetSubmitted() == nil {
		return nil, errors.New("its history does not start with a submission")
	}
	state = &State{}
	// Events are trusted to name steps and stages that exist.
	defer func() {
		if recover() != nil {
			state, err = nil, fmt.Errorf("its event %d names something that the loop does not have", state.Seq)
		}
	}()
	for _, event := range events {
		if event.GetSeq() != state.Seq+1 || event.GetKind() == nil {
			return nil, fmt.Errorf("its event %d is missing, or of no known kind", state.Seq+1)
		}
		if err := state.admit(event); err != nil {
			return nil, fmt.Errorf("its event %d: %w", event.GetSeq(), err)
		}
		state.apply(event)
	}
	return state, holdsBetweenTransitions(state)
}

// Restore gives a loop from a backup its new home. An ended loop needs none.
type Restore struct {
	Request *eventsv1.Restored
}

func (in Restore) decide(t *transition) error {
	if !t.Ended() {
		t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Restored{Restored: in.Request}})
	}
	return nil
}

func (s *State) restore(restored *eventsv1.Restored, idleSince time.Time) {
	s.adoptSettings(restored.GetSettings())
	s.Request.ByPool, s.Request.Allowance = restored.GetByPool(), restored.GetAllowance()
	s.Pool, s.budget = restored.GetPool(), restored.GetBudget()
	s.wakeAll()
	// An escalation's wait is counted when it ends.
	if s.Escalation == nil {
		s.idle += s.Updated.Sub(idleSince)
	}
}
