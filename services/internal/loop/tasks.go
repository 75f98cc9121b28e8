package loop

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// AgentVerdict is the gate named by the verdict on an agent that failed outright.
const AgentVerdict = "agent"

const (
	firstBackOff = 500 * time.Millisecond
	maxBackOff   = time.Minute
	// workspaceGrace is a task's time for building a workspace and uploading.
	workspaceGrace = 5 * time.Minute
)

// Start leases a task to a worker. If it was out already, that worker is lost.
type Start struct {
	Step, Woken uint64
	Worker      string
}

func (in Start) decide(t *transition) error {
	task := t.Step(in.Step)
	if task == nil || task.Woken != in.Woken || task.BackingOff() {
		return ErrStale
	}
	if task.Worker != "" && !t.fault(task, &eventsv1.StepDeferred{Cause: "its worker stopped answering"}, Fault{}) {
		return nil
	}
	// The worker enforces the time-out, once for setup and once for the work.
	// The deadline is for a worker that fails to.
	deadline := t.now.Add(2*t.Timeout(task) + workspaceGrace)
	if task.Question.GetOptional() {
		deadline = t.now.Add(t.Timeout(task))
	}
	started := &eventsv1.TaskStarted{Attempt: task.Attempt + 1, Worker: in.Worker, Deadline: timestamppb.New(deadline)}
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_TaskStarted{TaskStarted: started}})
	return nil
}

// Deliver is an agent's result.
type Deliver struct {
	Step    uint64
	Attempt int32
	Work    *eventsv1.Work
}

func (in Deliver) decide(t *transition) error {
	task := t.Leased(in.Step, in.Attempt)
	if task == nil {
		return ErrStale
	}
	if task.Kind == QuestionTask {
		t.answer(task, in.Work)
		return nil
	}
	id, item := task.Stage, task.Item
	delivered := &eventsv1.WorkDelivered{Attempt: in.Attempt, Work: in.Work}
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_WorkDelivered{WorkDelivered: delivered}})
	fail := func(why string) {
		stage := t.Unit(id, item)
		verdict := &eventsv1.Verdict{Gate: AgentVerdict, Findings: []*eventsv1.Finding{{Message: why}}}
		if in.Work.GetBlocked() != "" {
			verdict.Details = &structpb.Struct{Fields: map[string]*structpb.Value{"blocked": structpb.NewBoolValue(true)}}
		}
		t.emit(Judged{Step: t.Seq, Digest: stage.Digest, Verdicts: []*eventsv1.Verdict{verdict}}.event(stage))
	}
	switch {
	case in.Work.GetBlocked() != "":
		fail("the agent is blocked: " + in.Work.GetBlocked())
		if item > 0 {
			t.advance()
		} else {
			t.escalate(eventsv1.Reason_REASON_BLOCKED, fmt.Sprintf("stage %s is blocked: %s", id, in.Work.GetBlocked()))
		}
	case in.Work.GetFailure() != "":
		fail(in.Work.GetFailure())
		t.advance()
	}
	return nil
}

// Checked is a gate command's result.
type Checked struct {
	Step    uint64
	Attempt int32
	Outcome *eventsv1.Outcome
}

func (in Checked) decide(t *transition) error {
	if t.Leased(in.Step, in.Attempt) == nil {
		return ErrStale
	}
	finished := &eventsv1.CheckFinished{Attempt: in.Attempt, Outcome: in.Outcome}
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_CheckFinished{CheckFinished: finished}})
	return nil
}

// Overdue times a task out if it is past its deadline.
type Overdue struct {
	Step    uint64
	Attempt int32
}

func (in Overdue) decide(t *transition) error {
	switch task := t.Leased(in.Step, in.Attempt); {
	case task == nil:
		return ErrStale
	case t.now.Before(task.Deadline):
		return nil
	case task.Kind == CheckTask:
		return Checked{in.Step, in.Attempt, &eventsv1.Outcome{TimedOut: true}}.decide(t)
	default:
		return Deliver{in.Step, in.Attempt, &eventsv1.Work{Failure: TimedOut(t.Timeout(task))}}.decide(t)
	}
}

// TimedOut words the failure of an agent that ran out of time.
func TimedOut(timeout time.Duration) string {
	return fmt.Sprintf("the agent timed out after %s; do less, or raise the stage's timeout", timeout)
}

// Fault is a failure of the infrastructure during a step. Attempt is zero
// unless the step is a task.
type Fault struct {
	Step    uint64
	Attempt int32
	Cause   string
	Log     *eventsv1.Blob
	Usage   *eventsv1.Usage
	// Permanent says that no further try can succeed.
	Permanent bool
	// Lasting says that the worker has made all the tries itself, against an outage that may yet pass.
	Lasting bool
}

func (in Fault) decide(t *transition) error {
	step := t.Step(in.Step)
	if step == nil || step.BackingOff() || step.Attempt > 0 && t.Leased(in.Step, in.Attempt) == nil {
		return ErrStale
	}
	backOff := min(firstBackOff<<min(step.Faults, 10), maxBackOff)
	t.fault(step, &eventsv1.StepDeferred{Cause: in.Cause, NotBefore: timestamppb.New(t.now.Add(backOff)), Log: in.Log, Usage: in.Usage}, in)
	return nil
}

// HandBack returns a task whose worker is stopping, for another to take at once.
type HandBack Fault

func (in HandBack) decide(t *transition) error {
	if t.Leased(in.Step, in.Attempt) == nil {
		return ErrStale
	}
	deferred := &eventsv1.StepDeferred{Cause: in.Cause, Log: in.Log, Usage: in.Usage, HandedBack: true}
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_StepDeferred{StepDeferred: deferred}})
	return nil
}

// fault records a fault, and reports whether the step may be tried again.
func (t *transition) fault(step *Step, deferred *eventsv1.StepDeferred, kind Fault) bool {
	if step.Question.GetOptional() {
		t.answer(step, &eventsv1.Work{Failure: deferred.GetCause(), Log: deferred.GetLog(), Usage: deferred.GetUsage()})
		return false
	}
	t.emit(&eventsv1.Event{Step: step.ID, Kind: &eventsv1.Event_StepDeferred{StepDeferred: deferred}})
	switch {
	case kind.Permanent, kind.Lasting:
		t.escalateWith(&eventsv1.Escalated{
			Reason: eventsv1.Reason_REASON_INFRASTRUCTURE, Detail: fmt.Sprintf("%s cannot run: %s", step.describe(), step.Fault), Outage: kind.Lasting,
		})
	case step.Faults > t.Request.GetMaxRedeliveries(), t.probing(step) && deferred.GetNotBefore() != nil:
		t.escalateWith(&eventsv1.Escalated{
			Reason: eventsv1.Reason_REASON_INFRASTRUCTURE, Detail: fmt.Sprintf("%s could not run, on try %d: %s", step.describe(), step.Faults, step.Fault),
			// A task that keeps losing its worker may be what kills them.
			Outage: deferred.GetNotBefore() != nil,
		})
	default:
		return true
	}
	return false
}

// Due is a step's timer firing.
type Due struct {
	Step, Woken uint64
}

func (in Due) decide(t *transition) error {
	if step := t.Step(in.Step); step == nil || step.Woken != in.Woken || !step.BackingOff() {
		return ErrStale
	}
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_StepDue{StepDue: &eventsv1.StepDue{}}})
	return nil
}

// Requeue wakes anew the tasks that were last woken through that seq and that no
// worker can still hold, so that the log may drop their old messages.
type Requeue struct {
	Through uint64
}

func (in Requeue) decide(t *transition) error {
	for _, step := range slices.Clone(t.Steps) {
		unheld := step.Worker == "" || t.now.After(step.Deadline)
		if t.Request.GetByPool() && step.Kind.IsTask() && step.Woken <= in.Through && unheld && !step.BackingOff() {
			t.emit(&eventsv1.Event{Step: step.ID, Kind: &eventsv1.Event_StepDue{StepDue: &eventsv1.StepDue{}}})
		}
	}
	return nil
}
