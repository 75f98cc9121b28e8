package story

import (
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Kind says what an interval is. Span IDs are made from these numbers, so new kinds go last.
type Kind uint8

// The first five hold other intervals.
const (
	Loop Kind = iota
	Cycle
	Phase
	// Stage is a stage's part in one phase: its agent in Execute, or its gates in Verify.
	Stage
	// Item is one item of a fan-out, with both its agent and its gates.
	Item
	// Queue is a step's wait for a service or a worker.
	Queue
	// Service is a service's work on a step.
	Service
	// Agent is one attempt by an agent, and Run one at a gate's command.
	Agent
	Run
	// Gate is one verdict.
	Gate
	// BackOff is the wait for another try after a fault.
	BackOff
	// CoolDown is an agent's wait for its provider.
	CoolDown
	// Person is the time for which the loop was escalated.
	Person
	// Interruption lasts from a loop's last event until a command resumed it.
	Interruption
)

// Outcome is how an interval ended. A loop's is its status.
type Outcome string

// An interval that simply ended has none of these.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Faulted says that the infrastructure failed, not the work.
	Faulted Outcome = "fault"
	// Stopped is by a cancel, an escalation, the budget or an interruption.
	Stopped Outcome = "stopped"
)

// ID names an interval within its loop. Any reader of the log comes to the same one.
type ID struct {
	Kind Kind
	// Seq is that of the event that opened it, and N counts those of its kind that the event opened.
	// For an attempt they are its step and its number, which the dispatcher knows too.
	Seq uint64
	N   int32
}

// Interval is a stretch of a loop's life. Once closed, it never changes.
type Interval struct {
	ID
	Parent *Interval
	// End is zero while it is open.
	Start, End time.Time
	Cycle      int32
	Phase      eventsv1.Phase
	Stage      string
	// Item is the index of a fan-out's item plus one, and Items how many that has.
	Item, Items int32

	// Task is what an attempt does, or what a Queue or a BackOff is for. It is nil for a service's step.
	Task   *Task
	Worker string
	// Queued sums the Queues within it. For an attempt or a Service it is the one before.
	Queued time.Duration
	// Usage is that of all the attempts within it.
	Usage *eventsv1.Usage

	Outcome Outcome
	// Why is the cause of a failure, a fault or a wait. It may quote an agent or a person.
	Why string
	// Until is when a BackOff or a CoolDown is due to end.
	Until time.Time
	// Reason is what a Person was needed for, and By who answered or gave a Gate's verdict.
	Reason eventsv1.Reason
	By     string
	// Consulted are the files of the cases that Learn found, or that an agent's stage was given.
	Consulted []string
	// Saved is what a Compress did, or all of a Loop's.
	Saved   []*eventsv1.SavedCase
	Verdict *eventsv1.Verdict
	// Work is what an Agent left, and Result how a Run went.
	Work   *eventsv1.Work
	Result *eventsv1.Outcome

	// Examples are some of a fan-out's items: the first to end, and the first to fail.
	Examples []*Interval

	// reached is the latest end among its children.
	reached time.Time
}

// Task is a step that a worker does.
type Task struct {
	// Pool is empty where the loop's own command does the work.
	Pool string
	// Role and Agent are set for an agent, and Check for a gate's command.
	Role  string
	Agent *eventsv1.Agent
	Check *eventsv1.Check
	// Question says that a service asked for it, and that no gate judges it.
	Question bool
}

// Open reports whether the interval still lasts.
func (i *Interval) Open() bool { return i.End.IsZero() }

func (i *Interval) endOr(now time.Time) time.Time {
	if i.Open() {
		return later(i.Start, now)
	}
	return i.End
}

// Length returns how long the interval lasted, or has lasted by now.
func (i *Interval) Length(now time.Time) time.Duration { return i.endOr(now).Sub(i.Start) }

func (i *Interval) remember(item *Interval) {
	const few, most = 10, 100
	if len(i.Examples) < few || len(i.Examples) < most && item.Outcome == Failed {
		i.Examples = append(i.Examples, item)
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
