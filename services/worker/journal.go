package worker

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// logTask says how a task ended, unless the worker belongs to a command with a display of its own.
func (w *Worker) logTask(ctx context.Context, leased *servicev1.Task, report *servicev1.ReportRequest, took time.Duration) {
	if w.config.Drain < 0 {
		return
	}
	ctx = telemetry.WithLoop(ctx, w.config.Namespace, leased.GetLoopId(), leased.GetTraceparent())
	attrs := []any{"stage", leased.GetStage(), "worker", w.Name(), "seconds", took.Round(time.Millisecond).Seconds()}
	if gate := leased.GetCheck().GetGate(); gate != "" {
		attrs = append(attrs, "gate", gate)
	}
	switch {
	case ctx.Err() != nil:
		slog.WarnContext(ctx, "a task was stopped: it was withdrawn, its lease ran out, or the worker is stopping", attrs...)
	case report.GetFault() != nil:
		slog.WarnContext(ctx, "a task could not be done", append(attrs, "cause", report.GetFault().GetCause())...)
	default:
		slog.InfoContext(ctx, "a task was done", attrs...)
	}
}
