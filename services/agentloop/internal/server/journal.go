package server

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/metrics"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// logTransition logs the events that an operator looks for. Goals, inputs,
// findings and whatever an agent said are the tenant's, and stay out.
func logTransition(ctx context.Context, appended eventlog.Appended) {
	for _, event := range appended.Events() {
		level, message, attrs := describe(appended, event)
		if message == "" {
			continue
		}
		if event.GetStage() != "" {
			attrs = append(attrs, "stage", loop.Name(event.GetStage(), event.GetItem()))
		}
		about := telemetry.WithLoop(ctx, appended.Ref.Namespace, appended.Ref.ID, appended.After.Request.GetTraceparent())
		slog.Log(about, level, message, attrs...)
	}
}

func describe(appended eventlog.Appended, event *eventsv1.Event) (_ slog.Level, message string, attrs []any) {
	state := appended.After
	switch kind := event.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		return slog.LevelInfo, "a loop was submitted", []any{"pipeline", state.Pipeline().GetName(), "by", kind.Submitted.GetBy()}
	case *eventsv1.Event_StageFailed:
		var gates []string
		for _, verdict := range kind.StageFailed.GetVerdicts() {
			if !verdict.GetPassed() {
				gates = append(gates, verdict.GetGate())
			}
		}
		if attrs = []any{"cycle", event.GetCycle(), "gates", strings.Join(gates, ",")}; event.GetItem() > 0 {
			return slog.LevelDebug, "an item was refused", attrs
		}
		return slog.LevelInfo, "a stage was refused", attrs
	case *eventsv1.Event_StepDeferred:
		attrs = []any{"phase", metrics.Word(event.GetPhase()), "reason", metrics.WhyDeferred(kind.StepDeferred), "cause", kind.StepDeferred.GetCause()}
		if task := appended.Before.Step(event.GetStep()); task != nil && task.Worker != "" {
			attrs = append(attrs, "pool", appended.Before.PoolOf(task), "worker", task.Worker, "attempt", task.Attempt)
		}
		return slog.LevelWarn, "a step was put back", attrs
	case *eventsv1.Event_Escalated:
		attrs = []any{"reason", metrics.Word(kind.Escalated.GetReason()), "cycle", event.GetCycle()}
		if kind.Escalated.GetReason() == eventsv1.Reason_REASON_INFRASTRUCTURE {
			return slog.LevelError, "a loop needs a person", append(attrs, "cause", kind.Escalated.GetDetail())
		}
		return slog.LevelInfo, "a loop needs a person", attrs
	case *eventsv1.Event_Reminded:
		return slog.LevelWarn, "a loop still needs a person", []any{"since", state.Unanswered}
	case *eventsv1.Event_CancelRequested:
		return slog.LevelInfo, "a loop was cancelled", []any{"by", kind.CancelRequested.GetBy()}
	case *eventsv1.Event_Resumed:
		if kind.Resumed.GetProbe() {
			return slog.LevelInfo, "a loop was resumed, to see whether an outage has ended", []any{"try", state.Probes}
		}
		return slog.LevelInfo, "a loop was resumed", []any{"by", kind.Resumed.GetBy()}
	case *eventsv1.Event_Ended:
		return slog.LevelInfo, "a loop ended", []any{
			"outcome", metrics.Word(kind.Ended.GetStatus()), "pipeline", state.Pipeline().GetName(), "cycles", state.Cycle,
			"seconds", state.Updated.Sub(state.Created).Round(time.Millisecond).Seconds(),
			"tokens", state.Usage.GetInputTokens() + state.Usage.GetOutputTokens(), "known_cost_usd", state.Usage.GetCostUsd(),
		}
	}
	return 0, "", nil
}
