package metrics

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// tally counts one transition.
type tally struct {
	*counters
	eventlog.Appended
	// used holds what each task had used as of its last event in the transition.
	used map[uint64]*eventsv1.Usage
}

func (t *tally) count(ctx context.Context, event *eventsv1.Event) {
	t.spend(ctx, event)
	switch kind := event.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		t.submitted.Add(ctx, 1, t.with(t.pipeline()))
	case *eventsv1.Event_Learned:
		t.lookups.Add(ctx, 1, t.with(result(len(kind.Learned.GetCases()) > 0, "hit", "miss")))
	case *eventsv1.Event_Planned:
		t.cases.Add(ctx, float64(len(kind.Planned.GetCases())), t.with(typeKey.String("given")))
	case *eventsv1.Event_Compressed:
		t.save(ctx, kind.Compressed.GetCases())
	case *eventsv1.Event_StagePassed:
		t.judge(ctx, kind.StagePassed.GetVerdicts()...)
	case *eventsv1.Event_ApprovalRequested:
		t.judge(ctx, kind.ApprovalRequested.GetVerdicts()...)
	case *eventsv1.Event_StageApproved:
		if !kind.StageApproved.GetOverride() {
			t.judge(ctx, &eventsv1.Verdict{Gate: loop.ApprovalGate, Passed: true})
		}
	case *eventsv1.Event_StageFailed:
		t.judge(ctx, kind.StageFailed.GetVerdicts()...)
	case *eventsv1.Event_StageRejected:
		t.judge(ctx, &eventsv1.Verdict{Gate: loop.ApprovalGate})
	case *eventsv1.Event_Escalated:
		t.escalations.Add(ctx, 1, t.with(reasonKey.String(Word(kind.Escalated.GetReason()))))
	case *eventsv1.Event_Ended:
		t.end(ctx, kind.Ended.GetStatus())
	}
	if firstRefusal(t.After) == event.GetSeq() {
		t.firstCycles.Add(ctx, 1, t.with(t.pipeline(), resultKey.String("failed")))
	}
	if event.GetStep() != 0 {
		t.step(ctx, event)
	}
}

// firstRefusal returns the seq at which a stage first failed, or zero. A fan-out may pass though items fail.
func firstRefusal(state *loop.State) uint64 {
	for _, failure := range state.Failures {
		if failure.Item == 0 {
			return failure.Seq
		}
	}
	return 0
}

func (t *tally) step(ctx context.Context, event *eventsv1.Event) {
	since := func(then time.Time) float64 { return max(0, event.GetTime().AsTime().Sub(then).Seconds()) }
	phase := phaseKey.String(Word(event.GetPhase()))
	switch kind := event.GetKind().(type) {
	case *eventsv1.Event_TaskProgressed, *eventsv1.Event_StepDue:
	case *eventsv1.Event_TaskStarted:
		// A task that a lost worker held has not been in the queue.
		if task := t.Before.Step(event.GetStep()); task != nil && task.Worker == "" {
			t.taskWait.Record(ctx, since(task.Since), t.with(t.pool(task)))
		}
	case *eventsv1.Event_TaskPaused:
		if kind.TaskPaused.GetUntil() != nil {
			t.pauses.Add(ctx, 1, t.with(t.model(event)))
		}
	case *eventsv1.Event_StepDeferred:
		t.redeliveries.Add(ctx, 1, t.with(phase, reasonKey.String(WhyDeferred(kind.StepDeferred))))
	default:
		// A step that closes in the transition that opened it was nobody's work.
		if event.GetStep() <= t.Before.Seq {
			t.phaseTime.Record(ctx, since(t.History[event.GetStep()-1].GetTime().AsTime()), t.with(phase))
		}
	}
}

// WhyDeferred names the kind of a redelivery.
func WhyDeferred(deferred *eventsv1.StepDeferred) string {
	switch {
	case deferred.GetHandedBack():
		return "handed_back"
	case deferred.GetNotBefore() == nil:
		return "worker_lost"
	default:
		return "fault"
	}
}

func (t *tally) judge(ctx context.Context, verdicts ...*eventsv1.Verdict) {
	for _, verdict := range verdicts {
		t.verdicts.Add(ctx, 1, t.with(t.label(gateKey, verdict.GetGate()), result(verdict.GetPassed(), "passed", "failed")))
	}
}

func (t *tally) save(ctx context.Context, cases []*eventsv1.SavedCase) {
	for _, saved := range cases {
		switch {
		case saved.GetAmended():
		case saved.GetReinforced():
			t.cases.Add(ctx, 1, t.with(typeKey.String("reinforced")))
		default:
			t.cases.Add(ctx, 1, t.with(typeKey.String("written")))
		}
	}
}

func (t *tally) end(ctx context.Context, status eventsv1.Status) {
	state, pipeline := t.After, t.pipeline()
	t.ended.Add(ctx, 1, t.with(pipeline, outcomeKey.String(Word(status))))
	t.loopTime.Record(ctx, max(0, state.Updated.Sub(state.Created).Seconds()), t.with(pipeline))
	if status != eventsv1.Status_STATUS_COMPLETED {
		return
	}
	t.cycles.Record(ctx, float64(state.Cycle), t.with(pipeline))
	if firstRefusal(state) == 0 {
		t.firstCycles.Add(ctx, 1, t.with(pipeline, resultKey.String("passed")))
	}
	if !slices.ContainsFunc(state.Stages, func(stage loop.Stage) bool { return stage.Approval.GetOverride() }) {
		t.verified.Add(ctx, 1, t.with(pipeline))
	}
}

func (t *tally) with(labels ...attribute.KeyValue) metric.MeasurementOption {
	return t.names.set(t.Ref.Namespace, labels)
}

func (t *tally) label(key attribute.Key, name string) attribute.KeyValue {
	return t.names.label(t.Ref.Namespace, key, name)
}

// pipeline leaves out the name that a model gave to its draft.
func (t *tally) pipeline() attribute.KeyValue {
	if t.After.Draft != nil || len(t.After.Stages) == 0 {
		return pipelineKey.String("auto")
	}
	return t.label(pipelineKey, t.After.Pipeline().GetName())
}

// pool leaves out the name of a command's own pool, which is new each time.
func (t *tally) pool(task *loop.Step) attribute.KeyValue {
	if !t.Before.Request.GetByPool() {
		return poolKey.String("local")
	}
	return t.label(poolKey, t.Before.PoolOf(task))
}

func result(good bool, yes, no string) attribute.KeyValue {
	if good {
		return resultKey.String(yes)
	}
	return resultKey.String(no)
}
