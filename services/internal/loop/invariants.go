package loop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// ErrInvariant says that an input would have broken one of the loop's rules.
// It is a service's bug, never the user's or the agent's doing.
var ErrInvariant = errors.New("the loop's rules forbid this")

// An invariant returns why an event may not follow a state, or "".
type invariant func(s *State, e *eventsv1.Event) string

// invariants are six of the seven; the last is about states, not events.
var invariants = []invariant{
	oneResultPerStep,
	learnBeforeExecute,
	endThroughCompress,
	completeOnEvidence,
	plansKeepEveryStage,
	boundedRetries,
}

var holdsBetweenTransitions = (*State).saysWhatItWaitsFor

func (s *State) admit(e *eventsv1.Event) error {
	for _, holds := range invariants {
		if why := holds(s, e); why != "" {
			return fmt.Errorf("%w: %s", ErrInvariant, why)
		}
	}
	return nil
}

func learnBeforeExecute(s *State, e *eventsv1.Event) string {
	switch e.GetKind().(type) {
	case *eventsv1.Event_Planned:
		if s.learnedCycle != s.Cycle {
			return "Plan comes after its cycle's Learn"
		}
	case *eventsv1.Event_StageReady:
		if s.learnedCycle != s.Cycle || s.plannedCycle != s.Cycle {
			return "a stage executes only after its cycle's Learn and Plan"
		}
		if e.GetItem() > 0 {
			if s.Stage(e.GetStage()).Status != Executing || !s.Unit(e.GetStage(), e.GetItem()).waits() {
				return "an item executes once, within its stage"
			}
		} else if !s.ready(s.graph.index[e.GetStage()]) {
			return "a stage executes once, after the stages that it needs"
		}
	}
	return ""
}

func endThroughCompress(s *State, e *eventsv1.Event) string {
	switch {
	case e.GetEnded() != nil && (!s.compressed || e.GetEnded().GetStatus() != s.Ending):
		return "a loop ends only through Compress"
	case e.GetQuestionAsked() != nil && e.GetPhase() == eventsv1.Phase_PHASE_COMPRESS && (s.Cancelled || !e.GetQuestionAsked().GetQuestion().GetOptional()):
		return "Compress finishes without any model, and calls none after a cancel"
	case e.GetCycleStarted().GetRetry() && !s.compressed:
		return "failures are compressed before the next cycle"
	}
	return ""
}

func completeOnEvidence(s *State, e *eventsv1.Event) string {
	stage := s.Unit(e.GetStage(), e.GetItem())
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_StagePassed:
		if stage.NeedsApproval() {
			return "only a person passes an approval gate"
		}
		return passedEveryGate(stage, kind.StagePassed.GetDigest(), kind.StagePassed.GetVerdicts())
	case *eventsv1.Event_ApprovalRequested:
		return passedEveryGate(stage, kind.ApprovalRequested.GetDigest(), kind.ApprovalRequested.GetVerdicts())
	case *eventsv1.Event_StageApproved:
		if kind.StageApproved.GetBy() == "" || stage.Work == nil || kind.StageApproved.GetDigest() != stage.Digest {
			return "an approval names a person and the exact files handed on"
		}
		if stage.Status != Awaiting && !kind.StageApproved.GetOverride() {
			return "accepting work that has not passed its gates shows as an override"
		}
	case *eventsv1.Event_CycleEnded:
		if kind.CycleEnded.GetEnding() == eventsv1.Status_STATUS_COMPLETED && !s.allPassed() {
			return "a loop completes only when every stage has"
		}
	}
	return ""
}

func passedEveryGate(stage *Stage, digest string, verdicts []*eventsv1.Verdict) string {
	if stage.FansOut() {
		if fan := stage.Fan; fan == nil || !fan.settled() || fan.Count(Failed) > tolerance(stage.Spec, fan.Len()) {
			return "a fan-out passes only when its items have, but for those tolerated"
		}
		return ""
	}
	if stage.Work.GetFailure() != "" || digest != stage.Digest {
		return "verdicts count only for the exact files handed on"
	}
	gates := slices.DeleteFunc(slices.Clone(stage.Spec.GetGates()), isApproval)
	for _, verdict := range verdicts {
		if !verdict.GetPassed() {
			return "a stage with a failing verdict does not pass"
		}
		if len(gates) > 0 && gates[0].GetKind() == verdict.GetGate() {
			gates = gates[1:]
		}
	}
	if len(gates) > 0 || len(stage.Spec.GetGates()) == 0 {
		return "a stage passes only with a verdict for each of its gates"
	}
	return ""
}

// But for a draft, a plan cannot express a change to a gate, so leaving a stage out, or keeping
// work that stands on a rewound stage, are the only ways to weaken one.
func plansKeepEveryStage(s *State, e *eventsv1.Event) string {
	if e.GetSubmitted() != nil && s.Exists() {
		return "the stages are frozen"
	}
	if e.GetPlanned() == nil {
		return ""
	}
	if draft := e.GetPlanned().GetDraft(); draft != nil && len(s.Stages) > 0 {
		return "the stages are frozen"
	} else if draft != nil {
		s = s.With(draft)
	}
	if len(s.Stages) == 0 {
		return "the first plan gives the loop its stages"
	}
	var planned []string
	for _, plan := range e.GetPlanned().GetStages() {
		planned = append(planned, plan.GetId())
	}
	if !slices.EqualFunc(s.ToRun(planned...), planned, func(stage *Stage, id string) bool { return stage.Spec.GetId() == id }) {
		return "a plan runs, in order, every stage that has not passed and every stage after one that it rewinds"
	}
	return ""
}

func boundedRetries(s *State, e *eventsv1.Event) string {
	switch started := e.GetCycleStarted(); {
	case started.GetRetry() && (s.retries >= s.Pipeline().GetMaxRetries() || !s.anyStage(Failed)):
		return "only a failure of the work spends a retry, and only while one is left"
	case started != nil && !started.GetRetry() && !s.mayStart:
		return "only a person grants a cycle that is no retry"
	case e.GetResumed().GetProbe() && !s.Escalation.GetOutage():
		return "only an outage is left without a person"
	case e.GetStepDeferred() != nil && s.Step(e.GetStep()).Faults > s.Request.GetMaxRedeliveries():
		return "redeliveries are bounded"
	}
	return ""
}

func oneResultPerStep(s *State, e *eventsv1.Event) string {
	if s.Ended() {
		return "an ended loop never changes"
	}
	step := s.Step(e.GetStep())
	is := func(kinds ...StepKind) bool { return step != nil && slices.Contains(kinds, step.Kind) }
	open, runs := true, s.runsOf(s.Unit(e.GetStage(), e.GetItem()))
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_Learned:
		open = is(Learn)
	case *eventsv1.Event_Planned:
		open = is(Plan)
	case *eventsv1.Event_TaskStarted:
		open = is(AgentTask, CheckTask, QuestionTask) && step.Worker == "" && kind.TaskStarted.GetAttempt() > step.Attempt
	case *eventsv1.Event_TaskProgressed:
		open = s.Leased(e.GetStep(), kind.TaskProgressed.GetAttempt()) != nil
	case *eventsv1.Event_TaskPaused:
		open = s.Leased(e.GetStep(), kind.TaskPaused.GetAttempt()) != nil
	case *eventsv1.Event_TaskHalted:
		open = is(AgentTask, QuestionTask) && s.Leased(step.ID, kind.TaskHalted.GetAttempt()) != nil
	case *eventsv1.Event_WorkDelivered:
		open = is(AgentTask) && s.Leased(step.ID, kind.WorkDelivered.GetAttempt()) != nil
	case *eventsv1.Event_CheckFinished:
		open = is(CheckTask) && s.Leased(step.ID, kind.CheckFinished.GetAttempt()) != nil
	case *eventsv1.Event_CheckRequested:
		open = is(Verify, Plan, Split) && runs.Outcome(kind.CheckRequested.GetCheck().GetKey()) == nil
	case *eventsv1.Event_QuestionAsked:
		open = is(Plan, Verify, Compress) && runs.Answer(kind.QuestionAsked.GetQuestion().GetKey()) == nil
	case *eventsv1.Event_QuestionAnswered:
		open = is(QuestionTask) && step.Attempt == kind.QuestionAnswered.GetAttempt()
	case *eventsv1.Event_StagePassed, *eventsv1.Event_StageFailed, *eventsv1.Event_ApprovalRequested:
		stage := s.Unit(e.GetStage(), e.GetItem())
		open = is(Verify) || stage != nil && stage.FansOut() && stage.Status == Executing && (stage.Fan == nil || stage.Fan.settled())
	case *eventsv1.Event_FannedOut:
		open = is(Split)
	case *eventsv1.Event_Compressed:
		open = is(Compress)
	case *eventsv1.Event_StepDeferred, *eventsv1.Event_StepDue:
		open = step != nil
	}
	if !open {
		return "a step has one result, from its current attempt"
	}
	return ""
}

func (s *State) saysWhatItWaitsFor() error {
	if !s.Ended() && s.Escalation == nil && len(s.Steps) == 0 {
		return fmt.Errorf("%w: an unfinished loop always waits for something", ErrInvariant)
	}
	return nil
}
