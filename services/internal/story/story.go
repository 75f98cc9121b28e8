// Package story folds a loop's events into intervals: who worked or waited, from
// when to when, and how it went. Spans and `explain` are both told from it. Like
// the state machine, it does no I/O and reads no clock.
package story

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Story is a loop after some of its events. It keeps only what is open, so an
// event costs the same however many came before. The zero Story is ready for the first.
type Story struct {
	// Seq is that of the last event.
	Seq     uint64
	Cycle   int32
	Request *eventsv1.Submitted
	// Draft is set once a planner has given the loop its stages.
	Draft *eventsv1.Draft

	cast
	loop, cycle, person *Interval
	phases              [eventsv1.Phase_PHASE_COMPRESS + 1]*Interval
	lanes               map[place]*lane
	// halted is the phase of the loop-wide step that an escalation dropped.
	halted eventsv1.Phase
	// asked holds when each stage's approval was asked for.
	asked map[string]time.Time

	// These are about the event being added.
	event  *eventsv1.Event
	now    time.Time
	opened [Interruption + 1]int32
	closed []*Interval
}

// Add takes the loop's next event, and returns the intervals that it closes, children first.
func (s *Story) Add(e *eventsv1.Event) []*Interval {
	previous := s.now
	// The clocks of two machines may disagree.
	s.Seq, s.Cycle, s.event, s.now = e.GetSeq(), e.GetCycle(), e, later(previous, e.GetTime().AsTime())
	s.opened, s.closed = [Interruption + 1]int32{}, nil
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		s.Request, s.lanes, s.asked = kind.Submitted, map[place]*lane{}, map[string]time.Time{}
		s.cast = castOf(kind.Submitted)
		s.loop = s.open(Loop, nil, s.now)
	case *eventsv1.Event_CycleStarted:
		s.closeCycle()
		s.beginPhase(eventsv1.Phase_PHASE_LEARN)
	case *eventsv1.Event_Learned:
		s.phases[eventsv1.Phase_PHASE_LEARN].Consulted = files(kind.Learned.GetCases())
		s.endPhase()
		s.beginPhase(eventsv1.Phase_PHASE_PLAN)
	case *eventsv1.Event_Planned:
		s.Draft = cmp.Or(kind.Planned.GetDraft(), s.Draft)
		s.plan(kind.Planned)
		s.phases[eventsv1.Phase_PHASE_PLAN].Consulted = files(kind.Planned.GetCases())
		s.endPhase()
	case *eventsv1.Event_CycleEnded:
		s.closePhases()
		s.beginPhase(eventsv1.Phase_PHASE_COMPRESS)
	case *eventsv1.Event_Compressed:
		s.phases[eventsv1.Phase_PHASE_COMPRESS].Saved = kind.Compressed.GetCases()
		s.loop.Saved = append(s.loop.Saved, kind.Compressed.GetCases()...)
		s.endPhase()
		s.closeCycle()
	case *eventsv1.Event_Ended:
		s.loop.Outcome = Outcome(Word(kind.Ended.GetStatus()))
		s.close(s.loop, s.now)
	case *eventsv1.Event_Escalated:
		s.escalate(kind.Escalated)
	case *eventsv1.Event_Resumed:
		s.resume(kind.Resumed, previous)
	case *eventsv1.Event_Restored:
		moved := &eventsv1.Resumed{Pool: kind.Restored.GetPool(), Settings: kind.Restored.GetSettings()}
		if s.recast(moved); s.person == nil {
			s.resume(moved, previous)
		}
	case *eventsv1.Event_Reminded:
	case *eventsv1.Event_CancelRequested:
		s.answer(kind.CancelRequested.GetBy())
		s.dropLanes()
	default:
		s.addToLane(e)
	}
	return s.closed
}

// Pipeline returns the pipeline as it was submitted, or drafted.
func (s *Story) Pipeline() *eventsv1.Pipeline {
	return cmp.Or(s.Draft.GetPipeline(), s.Request.GetPipeline())
}

// Inputs returns the loop's inputs, with its pipeline's defaults.
func (s *Story) Inputs() map[string]*eventsv1.Input {
	if s.Draft != nil {
		return s.Draft.GetInputs()
	}
	return s.Request.GetInputs()
}

// Open returns the intervals that still last, parents first. Later events change them.
func (s *Story) Open() []*Interval {
	open := append([]*Interval{s.loop, s.cycle, s.person}, s.phases[:]...)
	for _, l := range s.sortedLanes() {
		if l.unit.Kind != Phase {
			open = append(open, l.unit)
		}
		open = append(open, l.doing, l.pause)
	}
	return slices.DeleteFunc(open, func(i *Interval) bool { return i == nil || !i.Open() })
}

func (s *Story) open(kind Kind, parent *Interval, start time.Time) *Interval {
	i := &Interval{ID: ID{kind, s.Seq, s.opened[kind]}, Parent: parent, Start: start, reached: start, Cycle: s.Cycle}
	s.opened[kind]++
	if parent != nil {
		i.Phase, i.Stage, i.Item, i.Items = parent.Phase, parent.Stage, parent.Item, parent.Items
	}
	return i
}

func (s *Story) close(i *Interval, end time.Time) {
	i.End = later(i.reached, end)
	if i.Parent != nil {
		i.Parent.reached = later(i.Parent.reached, i.End)
	}
	s.closed = append(s.closed, i)
}

// spend takes all that an attempt has used so far, by the state machine's rule.
func (s *Story) spend(attempt *Interval, used *eventsv1.Usage) {
	more := loop.MoreUsage(attempt.Usage, used)
	for i := attempt; i != nil && more != nil; i = i.Parent {
		i.Usage = loop.AddUsage(i.Usage, more)
	}
}

// phase opens what is missing. A cycle that was closed goes on, as another interval, when a person moves it.
func (s *Story) phase(phase eventsv1.Phase) *Interval {
	if s.cycle == nil {
		s.cycle = s.open(Cycle, s.loop, s.now)
	}
	if s.phases[phase] == nil {
		s.phases[phase] = s.open(Phase, s.cycle, s.now)
		s.phases[phase].Phase = phase
	}
	return s.phases[phase]
}

func (s *Story) beginPhase(phase eventsv1.Phase) {
	s.lanes[place{}] = &lane{unit: s.phase(phase), phase: phase}
	s.enqueue(s.lanes[place{}], nil)
}

func (s *Story) endPhase() {
	s.closeLane(place{}, "")
	s.closePhases()
}

// closePhases ends each with its last child: Execute and Verify overlap, and are only now known to be over.
func (s *Story) closePhases() {
	for phase, i := range s.phases {
		if i != nil {
			s.close(i, i.reached)
			s.phases[phase] = nil
		}
	}
}

func (s *Story) closeCycle() {
	s.closePhases()
	if s.cycle != nil {
		s.close(s.cycle, s.cycle.reached)
		s.cycle = nil
	}
}

func (s *Story) sortedLanes() []*lane {
	return slices.SortedFunc(maps.Values(s.lanes), func(a, b *lane) int { return cmp.Compare(a.unit.Seq, b.unit.Seq) })
}

func files(cases []*eventsv1.Case) []string {
	var names []string
	for _, found := range cases {
		names = append(names, found.GetFile())
	}
	return names
}
