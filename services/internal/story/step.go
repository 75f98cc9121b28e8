package story

import (
	"cmp"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func (s *Story) begin(l *lane, kind Kind, task *Task, start time.Time) *Interval {
	l.doing = s.open(kind, l.unit, start)
	l.doing.Phase, l.doing.Task = l.phase, task
	return l.doing
}

func (s *Story) enqueue(l *lane, task *Task) { s.begin(l, Queue, task, s.now) }

func (s *Story) requeue(l *lane, outcome Outcome, end time.Time) {
	task := l.doing.Task
	s.finish(l, outcome, end)
	s.enqueue(l, task)
}

// dequeue ends a lane's Queue, and begins the work that it waited for.
func (s *Story) dequeue(l *lane, kind Kind, at time.Time) *Interval {
	queue := l.doing
	s.closeDoing(l, "", at)
	s.begin(l, kind, queue.Task, queue.End).Queued = queue.End.Sub(queue.Start)
	return l.doing
}

// takeUp begins a service's work, which the log tells of only once it is done.
func (s *Story) takeUp(l *lane) {
	if began := s.event.GetBegan(); began != nil && l.doing != nil && l.doing.Kind == Queue && placeOf(s.event) == (place{l.unit.Stage, l.unit.Item}) {
		at := began.AsTime()
		if at.After(s.now) {
			at = s.now
		}
		s.dequeue(l, Service, at)
	}
}

// finish ends whatever a lane is doing.
func (s *Story) finish(l *lane, outcome Outcome, end time.Time) {
	if s.takeUp(l); l.doing == nil {
		return
	}
	s.closeDoing(l, outcome, end)
}

func (s *Story) closeDoing(l *lane, outcome Outcome, end time.Time) {
	s.endPause(l, end)
	doing := l.doing
	// A verdict is on the stage, and no fault of the service that gave it.
	if doing.Task != nil || outcome == Faulted || outcome == Stopped {
		doing.Outcome = outcome
	}
	s.close(doing, end)
	if l.doing = nil; doing.Kind != Queue {
		return
	}
	if doing.End.Equal(doing.Start) {
		s.closed = s.closed[:len(s.closed)-1]
	}
	for i := doing.Parent; i != nil; i = i.Parent {
		i.Queued += doing.Length(end)
	}
}

func (s *Story) start(l *lane, started *eventsv1.TaskStarted) {
	attempt := s.dequeue(l, AttemptKind(l.doing.Task.Check), s.now)
	attempt.Seq, attempt.N, attempt.Worker = s.event.GetStep(), started.GetAttempt(), started.GetWorker()
}

// AttemptKind returns the kind of an attempt at a task, whose check may be nil.
func AttemptKind(check *eventsv1.Check) Kind {
	if check != nil {
		return Run
	}
	return Agent
}

func (s *Story) coolDown(l *lane, paused *eventsv1.TaskPaused) {
	if paused.GetUntil() == nil {
		s.endPause(l, s.now)
		return
	}
	if l.pause == nil {
		l.pause = s.open(CoolDown, l.doing, s.now)
	}
	l.pause.Why, l.pause.Until = paused.GetCause(), paused.GetUntil().AsTime()
}

func (s *Story) endPause(l *lane, end time.Time) {
	if l.pause != nil {
		s.close(l.pause, end)
		l.pause = nil
	}
}

func (s *Story) deliver(l *lane, work *eventsv1.Work) {
	s.spend(l.doing, work.GetUsage())
	var outcome Outcome
	if l.doing.Work, l.doing.Why = work, cmp.Or(work.GetBlocked(), work.GetFailure()); l.doing.Why != "" {
		outcome = Failed
	}
	s.finish(l, outcome, s.now)
}

func (s *Story) putOff(l *lane, deferred *eventsv1.StepDeferred) {
	s.takeUp(l)
	s.spend(l.doing, deferred.GetUsage())
	l.doing.Why = deferred.GetCause()
	if deferred.GetNotBefore() == nil {
		s.requeue(l, Faulted, s.now)
		return
	}
	task := l.doing.Task
	s.finish(l, Faulted, s.now)
	backOff := s.begin(l, BackOff, task, s.now)
	backOff.Why, backOff.Until = deferred.GetCause(), deferred.GetNotBefore().AsTime()
}
