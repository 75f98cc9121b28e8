package loop

import (
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// State is a loop after some of its events. A State that has been handed out
// never changes, and neither do the messages that it points to. The zero State
// is a loop that has not been submitted.
type State struct {
	// Seq is that of the last event.
	Seq              uint64
	Created, Updated time.Time
	Request          *eventsv1.Submitted
	Status           eventsv1.Status
	Pool             string
	Cycle            int32
	// Stages are in the pipeline's order.
	Stages []Stage
	// Steps are open, oldest first.
	Steps []Step

	// Draft is set once a loop's planner has given it stages.
	Draft *eventsv1.Draft
	// Cancelled says that a person has asked the loop to stop.
	Cancelled bool

	// Learned are the cases that this cycle's Learn found.
	Learned []*eventsv1.Case
	// Rates are how it found that earlier loops' harvests were answered.
	Rates []*eventsv1.ResponseRate
	// Bans and Guards are what the cases forbid, as of the last plan.
	Bans   []*eventsv1.Ban
	Guards []*eventsv1.Guard
	// Hints are what people said when they resumed the loop.
	Hints []string
	// Failures holds, of a fan-out's failed items, only a few that differ.
	Failures []Failure
	// Unsaved is the index of the first failure that Compress has not seen.
	Unsaved int
	// Saved holds what each Compress did, in order.
	Saved []*eventsv1.SavedCase
	// Avoided are the negative cases given to a stage that then passed.
	Avoided []string
	runs

	Escalation *eventsv1.Escalated
	// EscalatedSeq and EscalatedAt place the last escalation.
	EscalatedSeq uint64
	EscalatedAt  time.Time
	// Unanswered is when the loop began to need a person, and Reminded when they were last told. No probe moves either.
	Unanswered, Reminded time.Time
	// Probes counts the tries since a step last got through an outage.
	Probes int32
	// Ending is the status that the loop takes after its last Compress.
	Ending eventsv1.Status
	Usage  *eventsv1.Usage
	// Monthly divides Usage by the month in which it was reported, as Month names it.
	Monthly map[string]*eventsv1.Usage

	graph     *graph
	lastPhase eventsv1.Phase
	budget    *eventsv1.Budget
	// idle is the time spent waiting for a person.
	idle    time.Duration
	retries int32
	// mayStart says that a person, by submitting or resuming, has granted a cycle.
	mayStart bool
	// The last cycles to have had these phases.
	learnedCycle, plannedCycle int32
	// compressed says that nothing has happened since Compress.
	compressed bool
	// struck is the step that an outage stopped.
	struck Step
	// halted is the loop-wide step that an escalation dropped, if any.
	halted StepKind
	// reported is the sum of the uses that escalations have reported.
	reported map[string]*eventsv1.CaseUse
}

// runs are what workers have brought back, but for the stages' work. An item
// keeps its own, so that no list grows with a fan-out.
type runs struct {
	checks  []finishedCheck
	answers []answer
	// Secrets are the places where workers found secrets.
	Secrets []*eventsv1.Span
}

func (r runs) clipped() runs {
	return runs{slices.Clip(r.checks), slices.Clip(r.answers), slices.Clip(r.Secrets)}
}

// StageStatus is how far a stage has come.
type StageStatus int

// A stage's statuses, in the order that it meets them.
const (
	Pending StageStatus = iota
	Executing
	// Held work has been delivered, but an escalation put off its gates.
	Held
	Verifying
	// Awaiting work has passed every gate but a person's.
	Awaiting
	Passed
	Failed
)

// Stage is the state of one stage, or of one item of a fan-out.
type Stage struct {
	Spec     *eventsv1.Stage
	Status   StageStatus
	Cases    []*eventsv1.Case
	Feedback string
	// Prompt is the planner's rewording of the stage's own, if any.
	Prompt string
	// Attempts counts the times that its agent delivered work.
	Attempts int32
	Work     *eventsv1.Work
	// Delivered is the seq of the event that brought Work.
	Delivered uint64
	// Verified is the seq at which its gates last began. An escalation makes them begin again.
	Verified uint64
	// Digest names the exact files of the stage's tree.
	Digest   string
	Verdicts []*eventsv1.Verdict
	Approval *eventsv1.StageApproved
	// sentBack is the seq at which a person last had its work done again.
	sentBack uint64

	// Fan is set once a fan-out's items are known. Its Work is then theirs, gathered.
	Fan *Fan
	// Item is an item's index plus one, and Value is its JSON.
	Item  int32
	Value string
	// Last is an item's attempt in an earlier cycle, whether or not it was refused.
	Last *Failure
	own  runs
	// planned are the cases of the stage's plan, and readings those of every attempt begun.
	planned, readings []reading
}

// Failure is one refused attempt at a stage, or at one of its items.
type Failure struct {
	Seq      uint64
	Cycle    int32
	Stage    string
	Item     int32
	Work     *eventsv1.Work
	Verdicts []*eventsv1.Verdict
}

type finishedCheck struct {
	key     string
	outcome *eventsv1.Outcome
}

// Pipeline returns the pipeline as it was submitted, or drafted.
func (s *State) Pipeline() *eventsv1.Pipeline {
	return s.Request.GetPipeline()
}

// Exists reports whether the loop has been submitted.
func (s *State) Exists() bool {
	return s.Request != nil
}

// Ended reports whether the loop is over for good.
func (s *State) Ended() bool {
	return s.Exists() && s.Status != eventsv1.Status_STATUS_RUNNING && s.Status != eventsv1.Status_STATUS_ESCALATED
}

// Stage returns the stage with this ID, or nil.
func (s *State) Stage(id string) *Stage {
	if s.graph == nil {
		return nil
	}
	index, ok := s.graph.index[id]
	if !ok {
		return nil
	}
	return &s.Stages[index]
}

// Outcome returns how the check with this key went, or nil if it has not run.
func (r *runs) Outcome(key string) *eventsv1.Outcome {
	for _, check := range r.checks {
		if check.key == key {
			return check.outcome
		}
	}
	return nil
}

// LastFailure returns a stage's latest refused attempt, or nil.
func (s *State) LastFailure(stage string) *Failure {
	for i := range slices.Backward(s.Failures) {
		if s.Failures[i].Stage == stage && s.Failures[i].Item == 0 {
			return &s.Failures[i]
		}
	}
	return nil
}

func (s *State) anyStage(status StageStatus) bool {
	return slices.ContainsFunc(s.Stages, func(stage Stage) bool { return stage.Status == status })
}

func (s *State) allPassed() bool {
	return len(s.Stages) > 0 && !slices.ContainsFunc(s.Stages, func(stage Stage) bool { return stage.Status != Passed })
}

// clone returns a State that can be changed. Slices that only grow are clipped,
// so that an append copies them.
func (s *State) clone() *State {
	next := *s
	next.Stages = slices.Clone(s.Stages)
	next.Steps = slices.Clone(s.Steps)
	next.Hints = slices.Clip(s.Hints)
	next.Failures = slices.Clip(s.Failures)
	next.Saved = slices.Clip(s.Saved)
	next.Avoided = slices.Clip(s.Avoided)
	next.runs = s.clipped()
	return &next
}
