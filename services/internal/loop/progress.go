package loop

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Progress is news from a running task: all that it has used so far, and a
// piece of its log that starts at Offset. What is known already changes nothing.
type Progress struct {
	Step    uint64
	Attempt int32
	Usage   *eventsv1.Usage
	Output  *eventsv1.Blob
	Offset  int64
}

func (in Progress) decide(t *transition) error {
	task := t.Leased(in.Step, in.Attempt)
	if task == nil {
		return ErrStale
	}
	news := &eventsv1.TaskProgressed{Attempt: in.Attempt}
	if tokens(in.Usage) >= tokens(task.Used) && !proto.Equal(in.Usage, task.Used) {
		news.Usage = in.Usage
	}
	if in.Output.GetSize() > 0 && in.Offset == task.Printed {
		news.Output = in.Output
	}
	if news.GetUsage() != nil || news.GetOutput() != nil {
		t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_TaskProgressed{TaskProgressed: news}})
	}
	return nil
}

// Pause says until when a task waits for its provider. A time that has passed
// says that it goes on.
type Pause struct {
	Step    uint64
	Attempt int32
	Until   time.Time
	Cause   string
}

func (in Pause) decide(t *transition) error {
	task := t.Leased(in.Step, in.Attempt)
	if task == nil {
		return ErrStale
	}
	if task.Question.GetOptional() && in.Until.After(task.Deadline) {
		t.answer(task, &eventsv1.Work{Failure: in.Cause})
		return nil
	}
	paused := &eventsv1.TaskPaused{Attempt: in.Attempt}
	if in.Until.After(t.now) {
		paused.Until, paused.Cause = timestamppb.New(in.Until), in.Cause
	}
	if !proto.Equal(paused.GetUntil(), task.Pause.GetUntil()) {
		t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_TaskPaused{TaskPaused: paused}})
	}
	return nil
}

// Halt is a task stopping for want of budget. Its siblings stop at their own next
// call, so that all they used is counted, and the last one calls a person.
type Halt Fault

func (in Halt) decide(t *transition) error {
	task := t.Leased(in.Step, in.Attempt)
	if task == nil {
		return ErrStale
	}
	switch spent := t.Spent(t.now); {
	case task.Kind == QuestionTask && !task.Question.GetOptional() && spent != "":
		t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_TaskHalted{TaskHalted: in.event()}})
		t.escalate(eventsv1.Reason_REASON_BUDGET, spent)
	case task.Kind == AgentTask && spent != "":
		t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_TaskHalted{TaskHalted: in.event()}})
		t.advance()
	default:
		return Fault(in).decide(t)
	}
	return nil
}

func (in Halt) event() *eventsv1.TaskHalted {
	return &eventsv1.TaskHalted{Attempt: in.Attempt, Log: in.Log, Usage: in.Usage}
}
