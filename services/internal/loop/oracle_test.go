package loop

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// breach is the number of the invariant that an event breaks, or zero.
type breach int

// oracle judges a log by the seven invariants. It shares no code with the state machine, and never looks at a State.
type oracle struct {
	stages     []*eventsv1.Stage
	maxRetries int32

	learned, planned, compressed, failed, ended, granted, needsPerson bool
	retries                                                           int32
	// passed and owed are by stage, delivered by stage or item, and attempts by step. A stage is owed until it has work that was not refused.
	passed, owed map[string]bool
	delivered    map[string]uint64
	attempts     map[uint64]int32
	closed       map[uint64]bool
}

func newOracle() *oracle {
	return &oracle{granted: true, passed: map[string]bool{}, owed: map[string]bool{}, delivered: map[string]uint64{}, attempts: map[uint64]int32{}, closed: map[uint64]bool{}}
}

func (o *oracle) spec(id string) *eventsv1.Stage {
	return o.stages[slices.IndexFunc(o.stages, func(stage *eventsv1.Stage) bool { return stage.GetId() == id })]
}

func unitOf(e *eventsv1.Event) string { return fmt.Sprint(e.GetStage(), "/", e.GetItem()) }

// closes reports whether an event is a step's result, and for a task, of which attempt.
func closes(e *eventsv1.Event) (attempt int32, result bool) {
	switch e.GetKind().(type) {
	case *eventsv1.Event_Learned, *eventsv1.Event_Planned, *eventsv1.Event_Compressed, *eventsv1.Event_FannedOut, *eventsv1.Event_QuestionAsked,
		*eventsv1.Event_CheckRequested, *eventsv1.Event_StagePassed, *eventsv1.Event_StageFailed, *eventsv1.Event_ApprovalRequested,
		*eventsv1.Event_WorkDelivered, *eventsv1.Event_CheckFinished, *eventsv1.Event_QuestionAnswered:
		return e.GetWorkDelivered().GetAttempt() + e.GetCheckFinished().GetAttempt() + e.GetQuestionAnswered().GetAttempt(), e.GetStep() != 0
	}
	return 0, false
}

func (o *oracle) judge(e *eventsv1.Event) breach {
	unpassed := func(id string) bool { return !o.passed[id] }
	var broken [8]bool
	attempt, result := closes(e)
	broken[6] = o.ended || result && (o.closed[e.GetStep()] || attempt != o.attempts[e.GetStep()])
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		broken[4] = o.stages != nil
	case *eventsv1.Event_Planned:
		broken[1] = !o.learned
		broken[4] = slices.ContainsFunc(o.stages, func(stage *eventsv1.Stage) bool {
			return o.owed[stage.GetId()] && !slices.ContainsFunc(kind.Planned.GetStages(), func(plan *eventsv1.StagePlan) bool { return plan.GetId() == stage.GetId() })
		})
	case *eventsv1.Event_StageReady:
		broken[1] = !o.learned || !o.planned || slices.ContainsFunc(o.spec(e.GetStage()).GetNeeds(), unpassed)
	case *eventsv1.Event_StagePassed:
		broken[3] = !o.proves(e, kind.StagePassed.GetVerdicts()) || e.GetItem() == 0 && len(o.spec(e.GetStage()).GetGates()) > 1
	case *eventsv1.Event_ApprovalRequested:
		broken[3] = !o.proves(e, kind.ApprovalRequested.GetVerdicts())
	case *eventsv1.Event_StageApproved:
		// The simulated person gives as their reason the digest that they saw.
		approved := kind.StageApproved
		broken[3] = approved.GetBy() == "" || approved.GetReason() != approved.GetDigest() || !approved.GetOverride() && o.owed[e.GetStage()]
	case *eventsv1.Event_CycleEnded:
		broken[3] = kind.CycleEnded.GetEnding() == eventsv1.Status_STATUS_COMPLETED && slices.ContainsFunc(slices.Collect(maps.Keys(o.passed)), unpassed)
	case *eventsv1.Event_Ended:
		broken[2] = !o.compressed
	case *eventsv1.Event_CycleStarted:
		retry := kind.CycleStarted.GetRetry()
		broken[2] = retry && !o.compressed
		broken[5] = retry && (!o.failed || o.retries >= o.maxRetries) || !retry && !o.granted
	}
	return breach(max(0, slices.Index(broken[:], true)))
}

// proves wants a passing verdict on the latest work. The simulated verifier gives as its score the seq of the work that it saw.
func (o *oracle) proves(e *eventsv1.Event, verdicts []*eventsv1.Verdict) bool {
	if e.GetItem() == 0 && o.spec(e.GetStage()).GetForEach() != nil {
		return true // oddFan recounts the items
	}
	return len(verdicts) > 0 && !slices.ContainsFunc(verdicts, func(verdict *eventsv1.Verdict) bool {
		return !verdict.GetPassed() || uint64(verdict.GetScore()) != o.delivered[unitOf(e)]
	})
}

func (o *oracle) note(e *eventsv1.Event) {
	if _, result := closes(e); result {
		o.closed[e.GetStep()] = true
	}
	o.compressed = e.GetCompressed() != nil
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		o.stages, o.maxRetries = kind.Submitted.GetPipeline().GetStages(), kind.Submitted.GetPipeline().GetMaxRetries()
		for _, stage := range o.stages {
			o.owed[stage.GetId()] = true
		}
	case *eventsv1.Event_CycleStarted:
		if o.learned, o.planned, o.granted = false, false, false; kind.CycleStarted.GetRetry() {
			o.retries++
		}
	case *eventsv1.Event_Learned:
		o.learned = true
	case *eventsv1.Event_Planned:
		o.planned, o.failed = true, false
		for _, plan := range kind.Planned.GetStages() {
			o.passed[plan.GetId()], o.owed[plan.GetId()] = false, true
		}
	case *eventsv1.Event_TaskStarted:
		o.attempts[e.GetStep()] = kind.TaskStarted.GetAttempt()
	case *eventsv1.Event_WorkDelivered:
		o.delivered[unitOf(e)] = e.GetSeq()
		o.owed[e.GetStage()] = e.GetItem() > 0
	case *eventsv1.Event_ApprovalRequested:
		o.owed[e.GetStage()] = false
	case *eventsv1.Event_StagePassed, *eventsv1.Event_StageApproved:
		o.passed[e.GetStage()], o.owed[e.GetStage()] = e.GetItem() == 0, e.GetItem() > 0
	case *eventsv1.Event_StageFailed, *eventsv1.Event_StageRejected:
		o.failed, o.owed[e.GetStage()] = true, true
	case *eventsv1.Event_Escalated:
		o.needsPerson = kind.Escalated.GetReason() != eventsv1.Reason_REASON_APPROVAL
	case *eventsv1.Event_Resumed:
		if o.needsPerson && !kind.Resumed.GetProbe() {
			o.retries, o.granted = 0, true
		}
		o.needsPerson = false
	case *eventsv1.Event_Ended:
		o.ended = true
	}
}
