package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// StepKind says who must act.
type StepKind int

// The kinds of step. The tasks among them are leased to workers.
const (
	Learn StepKind = iota + 1
	Plan
	AgentTask
	CheckTask
	Verify
	Compress
	QuestionTask
	// Split lists a fan-out's items.
	Split
)

// IsTask reports whether a worker does this kind of step.
func (k StepKind) IsTask() bool {
	return k == AgentTask || k == CheckTask || k == QuestionTask
}

// Step is a piece of work that the loop waits for.
type Step struct {
	// ID is the seq of the event that opened it.
	ID    uint64
	Kind  StepKind
	Stage string
	// Item is the index of a fan-out's item plus one, or zero.
	Item     int32
	Check    *eventsv1.Check
	Question *eventsv1.Question
	// Asker is the kind of step that waits for this check or question.
	Asker StepKind
	// Woken is the seq of the event that last woke it. Earlier wakes are void.
	Woken uint64
	Since time.Time

	// Attempt numbers a task's leases. Worker is set while one is out.
	Attempt  int32
	Worker   string
	Deadline time.Time
	// Used and Printed are what the attempt has reported so far: usage, and bytes of its log.
	Used    *eventsv1.Usage
	Printed int64
	// Pause is set while the attempt waits for its provider.
	Pause *eventsv1.TaskPaused

	// Faults counts those of the infrastructure, and Fault is the last one's cause.
	Faults int32
	Fault  string
	// NotBefore is set while it backs off.
	NotBefore time.Time
}

// Phase returns the phase that the step belongs to.
func (s *Step) Phase() eventsv1.Phase {
	return phases[cmp.Or(s.Asker, s.Kind)]
}

var phases = map[StepKind]eventsv1.Phase{
	Learn:     eventsv1.Phase_PHASE_LEARN,
	Plan:      eventsv1.Phase_PHASE_PLAN,
	Split:     eventsv1.Phase_PHASE_EXECUTE,
	AgentTask: eventsv1.Phase_PHASE_EXECUTE,
	Verify:    eventsv1.Phase_PHASE_VERIFY,
	Compress:  eventsv1.Phase_PHASE_COMPRESS,
}

// BackingOff reports whether the step waits for its timer.
func (s *Step) BackingOff() bool {
	return !s.NotBefore.IsZero()
}

// Step returns the open step with this ID, or nil.
func (s *State) Step(id uint64) *Step {
	if i, open := s.stepIndex(id); open {
		return &s.Steps[i]
	}
	return nil
}

func (s *State) stepIndex(id uint64) (int, bool) {
	return slices.BinarySearchFunc(s.Steps, id, func(step Step, id uint64) int { return cmp.Compare(step.ID, id) })
}

// Leased returns the task if attempt is its current lease, or nil.
func (s *State) Leased(id uint64, attempt int32) *Step {
	if step := s.Step(id); step != nil && step.Worker != "" && step.Attempt == attempt {
		return step
	}
	return nil
}

// PoolOf returns the pool that runs a task.
func (s *State) PoolOf(task *Step) string {
	if !s.Request.GetByPool() {
		return s.Pool
	}
	var ofStage string
	agent := task.Question.GetAgent()
	if stage := s.Stage(task.Stage); stage != nil {
		if ofStage = stage.Spec.GetPool(); task.Kind == AgentTask {
			agent = s.Pipeline().GetAgents()[stage.Spec.GetAgent()]
		}
	}
	return cmp.Or(agent.GetWorker().GetPool(), task.Check.GetPool(), task.Question.GetPool(), ofStage, s.Pool)
}

// Timeout returns how long a task's command may run.
func (s *State) Timeout(task *Step) time.Duration {
	if timeout := cmp.Or(task.Check.GetTimeout(), task.Question.GetTimeout()); timeout != nil {
		return timeout.AsDuration()
	}
	return s.Stage(task.Stage).Spec.GetTimeout().AsDuration()
}

// Phase returns the phase of the oldest open step, or else the last one reached.
func (s *State) Phase() eventsv1.Phase {
	if len(s.Steps) > 0 {
		return s.Steps[0].Phase()
	}
	return s.lastPhase
}

// Waiting says what an unfinished loop waits for, and since when.
func (s *State) Waiting() (what string, since time.Time) {
	if s.Escalation != nil {
		return "a person: " + s.Escalation.GetDetail(), s.EscalatedAt
	}
	if len(s.Steps) == 0 {
		return "", time.Time{}
	}
	step := &s.Steps[0]
	switch what = step.describe(); {
	case step.BackingOff():
		what = fmt.Sprintf("another try of %s, after: %s", what, step.Fault)
	case step.Worker != "" && step.Pause != nil:
		what = fmt.Sprintf("the model's provider, until %s, to go on with %s, after: %s",
			step.Pause.GetUntil().AsTime().Format(time.RFC3339), what, step.Pause.GetCause())
	case step.Worker != "":
		what = fmt.Sprintf("%s to finish (time-out %s)", what, s.Timeout(step))
	case step.Kind.IsTask() && s.Request.GetByPool():
		what = fmt.Sprintf("a worker of pool %s to run %s", s.PoolOf(step), what)
	case step.Kind.IsTask():
		what = "a worker to run " + what
	}
	if others := len(s.Steps) - 1; others > 0 {
		what += fmt.Sprintf(", and %d more", others)
	}
	if s.anyStage(Awaiting) && s.Ending == eventsv1.Status_STATUS_UNSPECIFIED {
		what += "; " + s.approvalsWanted()
	}
	return what, step.Since
}

func (s *Step) describe() string {
	stage := Name(s.Stage, s.Item)
	switch s.Kind {
	case Split:
		return "the list of items for stage " + stage
	case Learn:
		return "Learn"
	case Plan:
		return "Plan"
	case AgentTask:
		return "the agent of stage " + stage
	case QuestionTask:
		return "the " + s.Question.GetRole()
	case CheckTask:
		if s.Asker == Plan {
			return fmt.Sprintf("the trial of a drafted %s gate", s.Check.GetGate())
		}
		return fmt.Sprintf("the %s gate of stage %s", s.Check.GetGate(), stage)
	case Verify:
		return "the verdicts on stage " + stage
	default:
		return "Compress"
	}
}
