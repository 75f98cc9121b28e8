package story

import (
	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// place is a stage or one of its items. The zero place is the loop itself.
type place struct {
	stage string
	item  int32
}

func placeOf(e *eventsv1.Event) place { return place{e.GetStage(), e.GetItem()} }

// A lane is the steps of one place, of which one at most is open.
type lane struct {
	// unit holds the lane's intervals.
	unit  *Interval
	phase eventsv1.Phase
	// doing is the step's present interval, and pause one within it.
	doing, pause *Interval
}

func (s *Story) addToLane(e *eventsv1.Event) {
	at := placeOf(e)
	l := s.lanes[at]
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_StageReady:
		s.ready(at, e.GetPhase())
	case *eventsv1.Event_FannedOut:
		s.items[at.stage] = int32(len(kind.FannedOut.GetItems()))
		s.finish(l, "", s.now)
	case *eventsv1.Event_TaskStarted:
		s.start(l, kind.TaskStarted)
	case *eventsv1.Event_TaskProgressed:
		s.spend(l.doing, kind.TaskProgressed.GetUsage())
		l.doing.reached = s.now
	case *eventsv1.Event_TaskPaused:
		s.coolDown(l, kind.TaskPaused)
	case *eventsv1.Event_TaskHalted:
		s.spend(l.doing, kind.TaskHalted.GetUsage())
		l.doing.Why = "the budget is spent"
		s.finish(l, Stopped, s.now)
		if l.phase == eventsv1.Phase_PHASE_EXECUTE {
			s.closeLane(at, Stopped)
		}
	case *eventsv1.Event_WorkDelivered:
		s.deliver(l, kind.WorkDelivered.GetWork())
		s.enqueue(s.toVerify(at), nil)
	case *eventsv1.Event_CheckRequested:
		check := kind.CheckRequested.GetCheck()
		s.finish(l, "", s.now)
		s.enqueue(l, &Task{Pool: s.poolOf(at.stage, check.GetPool()), Check: check})
	case *eventsv1.Event_CheckFinished:
		l.doing.Result = kind.CheckFinished.GetOutcome()
		s.finish(l, "", s.now)
		s.enqueue(l, nil)
	case *eventsv1.Event_QuestionAsked:
		question := kind.QuestionAsked.GetQuestion()
		s.finish(l, "", s.now)
		s.enqueue(l, &Task{Pool: s.poolOf(at.stage, question.GetPool()), Role: question.GetRole(), Agent: question.GetAgent(), Question: true})
	case *eventsv1.Event_QuestionAnswered:
		s.deliver(l, kind.QuestionAnswered.GetWork())
		s.enqueue(l, nil)
	case *eventsv1.Event_StepDeferred:
		s.putOff(l, kind.StepDeferred)
	case *eventsv1.Event_StepDue:
		s.requeue(l, "", s.now)
	default:
		s.addVerdicts(at, e)
	}
}

func (s *Story) ready(at place, phase eventsv1.Phase) {
	l := s.openLane(at, phase)
	if at.item == 0 && phase == eventsv1.Phase_PHASE_EXECUTE {
		l.unit.Consulted = s.given[at.stage]
	}
	if phase == eventsv1.Phase_PHASE_VERIFY || at.item == 0 && s.stages[at.stage].GetForEach() != nil {
		s.enqueue(l, nil)
	} else {
		s.enqueue(l, s.agentTask(at.stage))
	}
}

func (s *Story) openLane(at place, phase eventsv1.Phase) *lane {
	l := &lane{phase: phase}
	if whole := s.lanes[place{stage: at.stage}]; at.item > 0 {
		// A list that is known already is not waited for.
		s.finish(whole, "", s.now)
		l.unit = s.open(Item, whole.unit, s.now)
		l.unit.Item, l.unit.Items = at.item, s.items[at.stage]
	} else {
		l.unit = s.open(Stage, s.phase(phase), s.now)
	}
	l.unit.Stage, s.lanes[at] = at.stage, l
	return l
}

// toVerify returns a place's lane, moved on to its gates.
func (s *Story) toVerify(at place) *lane {
	l := s.lanes[at]
	if at.item > 0 || l != nil && l.phase == eventsv1.Phase_PHASE_VERIFY {
		l.phase = eventsv1.Phase_PHASE_VERIFY
		return l
	}
	if l != nil {
		s.closeLane(at, "")
	}
	return s.openLane(at, eventsv1.Phase_PHASE_VERIFY)
}

func (s *Story) closeLane(at place, outcome Outcome) {
	l := s.lanes[at]
	s.finish(l, outcome, s.now)
	if l.unit.Outcome = outcome; l.unit.Kind != Phase {
		s.close(l.unit, s.now)
	}
	if at.item > 0 {
		l.unit.Parent.remember(l.unit)
	}
	delete(s.lanes, at)
}
