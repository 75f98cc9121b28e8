package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

var (
	// ErrStale says that the step is closed, or has gone to another attempt.
	ErrStale = errors.New("the step is no longer open")
	// ErrNotFound says that the loop was never submitted.
	ErrNotFound = errors.New("no such loop")
	// ErrIDTaken says that the loop exists with another pipeline, goal or inputs.
	ErrIDTaken = errors.New("the ID belongs to a loop with another pipeline, goal or inputs")
)

// RefusedError says why a person's request does not fit the loop's state.
type RefusedError struct{ Why string }

func (e *RefusedError) Error() string { return e.Why }

func refuse(format string, args ...any) error {
	return &RefusedError{fmt.Sprintf(format, args...)}
}

// Input is a request or an outcome that may move a loop.
type Input interface {
	decide(t *transition) error
}

// Decision is one transition. Without events, there is nothing to do.
type Decision struct {
	Events []*eventsv1.Event
	// Wake holds the steps to schedule with the same write.
	Wake []Step
	// State is the loop after Events.
	State *State
}

// Decide returns what follows from an input. It leaves s as it is.
func Decide(s *State, input Input, now time.Time) (Decision, error) {
	decision, errs := DecideAll(s, []Input{input}, now)
	if errs[0] != nil {
		return Decision{}, errs[0]
	}
	return decision, nil
}

// DecideAll returns as one transition what follows from inputs, taken in turn.
// An input that has an error leaves no trace in it.
func DecideAll(s *State, inputs []Input, now time.Time) (Decision, []error) {
	t, errs := &transition{State: s.clone(), now: now}, make([]error, len(inputs))
	for i, input := range inputs {
		kept := len(t.events)
		if errs[i] = t.take(input); errs[i] != nil && len(t.events) > kept {
			t.State, t.events = Replay(s, t.events[:kept]), t.events[:kept]
		}
		t.broken = nil
	}
	decision := Decision{Events: t.events, State: t.State}
	for i := range t.Steps {
		if t.Steps[i].Woken > s.Seq {
			decision.Wake = append(decision.Wake, t.Steps[i])
		}
	}
	return decision, errs
}

func (t *transition) take(input Input) error {
	if _, submits := input.(Submit); !submits && !t.Exists() {
		return ErrNotFound
	}
	if err := cmp.Or(input.decide(t), t.broken); err != nil {
		return err
	}
	return holdsBetweenTransitions(t.State)
}

// transition is a Decision being made. After an event is refused, it emits no more.
type transition struct {
	*State
	now    time.Time
	events []*eventsv1.Event
	broken error
}

func (t *transition) emit(e *eventsv1.Event) {
	if t.broken != nil {
		return
	}
	e.Seq, e.Time = t.Seq+1, timestamppb.New(t.now)
	e.Cycle = max(e.GetCycle(), t.Cycle)
	if step := t.Step(e.GetStep()); step != nil {
		e.Phase, e.Stage, e.Item = step.Phase(), step.Stage, step.Item
	}
	if t.broken = t.admit(e); t.broken == nil {
		t.apply(e)
		t.events = append(t.events, e)
	}
}

func (t *transition) startCycle(retry bool) {
	t.emit(&eventsv1.Event{Cycle: t.Cycle + 1, Kind: &eventsv1.Event_CycleStarted{CycleStarted: &eventsv1.CycleStarted{Retry: retry}}})
}

func (t *transition) endCycle(ending eventsv1.Status) {
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_CycleEnded{CycleEnded: &eventsv1.CycleEnded{Ending: ending}}})
}

func (t *transition) escalate(reason eventsv1.Reason, detail string) {
	t.escalateWith(&eventsv1.Escalated{Reason: reason, Detail: detail})
}

func (t *transition) escalateWith(escalated *eventsv1.Escalated) {
	if t.anyStage(Failed) {
		escalated.Uses = t.unreported()
	}
	t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Escalated{Escalated: escalated}})
}

// maxOpen bounds a loop's open steps, since one write may have to wake them all.
const maxOpen = 1000

// advance readies all that can run, and ends the cycle when nothing is left.
func (t *transition) advance() {
	spent, starved := t.Spent(t.now), false
	for settled := true; settled && t.broken == nil; {
		settled = false
		for i := range t.Stages {
			stage := &t.Stages[i]
			if t.ready(i) && len(t.Steps) < maxOpen {
				starved = !t.release(stage, spent) || starved
			}
			if stage.Fan != nil && stage.Status == Executing {
				starved = !t.releaseItems(stage, spent) || starved
				// A fan-out settles with no step of its own, which may ready stages above it.
				settled = t.settleFan(stage) || settled
			}
			if t.Escalation != nil {
				return
			}
		}
	}
	switch {
	case len(t.Steps) > 0:
	case starved:
		t.escalate(eventsv1.Reason_REASON_BUDGET, spent)
	case t.allPassed():
		t.endCycle(eventsv1.Status_STATUS_COMPLETED)
	case !t.anyStage(Failed):
		t.escalate(eventsv1.Reason_REASON_APPROVAL, t.approvalsWanted())
	case t.exhausted() && t.Pipeline().GetFailWhenExhausted():
		t.endCycle(eventsv1.Status_STATUS_FAILED)
	default:
		t.endCycle(eventsv1.Status_STATUS_UNSPECIFIED)
	}
}

// release readies a stage or an item, unless that would take a budget that is spent.
func (t *transition) release(stage *Stage, spent string) bool {
	phase := eventsv1.Phase_PHASE_EXECUTE
	if stage.Status == Held {
		phase = eventsv1.Phase_PHASE_VERIFY
	} else if spent != "" {
		return false
	}
	t.emit(&eventsv1.Event{Phase: phase, Stage: stage.Spec.GetId(), Item: stage.Item, Kind: &eventsv1.Event_StageReady{StageReady: &eventsv1.StageReady{}}})
	return true
}

// afterCompress ends the loop, starts its next cycle or calls a person.
func (t *transition) afterCompress() {
	switch spent := t.Spent(t.now); {
	case t.Ending != eventsv1.Status_STATUS_UNSPECIFIED:
		ended := &eventsv1.Ended{Status: t.Ending, Uses: t.unreported(), Consulted: t.Consulted()}
		t.emit(&eventsv1.Event{Kind: &eventsv1.Event_Ended{Ended: ended}})
	case t.exhausted():
		t.escalate(eventsv1.Reason_REASON_RETRIES_EXHAUSTED,
			fmt.Sprintf("%s failed in cycle %d, and no retry is left; refused by %s", strings.Join(t.stagesThat(Failed), ", "), t.Cycle, t.refusers()))
	case spent != "":
		t.escalate(eventsv1.Reason_REASON_BUDGET, spent)
	default:
		t.startCycle(true)
	}
}

// refusers names the gates that the failed stages did not pass, by which loops that are stuck alike are known.
func (s *State) refusers() string {
	var names []string
	for _, stage := range s.Stages {
		seen := map[string]int{}
		for _, verdict := range stage.Verdicts {
			name := verdict.GetGate()
			if seen[name]++; seen[name] > 1 {
				name = fmt.Sprintf("%s #%d", name, seen[name])
			}
			if stage.Status == Failed && !verdict.GetPassed() {
				names = append(names, name)
			}
		}
	}
	return cmp.Or(strings.Join(names, ", "), "a person")
}

func (s *State) exhausted() bool {
	return s.retries >= s.Pipeline().GetMaxRetries()
}

func (s *State) stagesThat(status StageStatus) []string {
	var ids []string
	for _, stage := range s.Stages {
		if stage.Status == status {
			ids = append(ids, stage.Spec.GetId())
		}
	}
	return ids
}

// Cases returns each case that the loop wrote or reinforced, once.
func (s *State) Cases() []*eventsv1.SavedCase {
	var cases []*eventsv1.SavedCase
	for _, saved := range s.Saved {
		switch i := slices.IndexFunc(cases, func(other *eventsv1.SavedCase) bool { return other.GetFile() == saved.GetFile() }); {
		case i < 0:
			cases = append(cases, saved)
		case saved.GetGeneralised():
			cases[i] = saved
		}
	}
	return cases
}
