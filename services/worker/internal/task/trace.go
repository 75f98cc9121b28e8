package task

import (
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
	"github.com/agentloop-dev/agentloop/services/worker/internal/toolbox"
)

const (
	maxQuoted = 32 << 10
	maxName   = 128
)

// startSpan starts one under the attempt's own, which is told from the log.
func (r *run) startSpan(ctx context.Context, name string, kind trace.SpanKind, attributes ...attribute.KeyValue) trace.Span {
	if !r.task.GetTraced() {
		return noop.Span{}
	}
	attributes = append(attributes, telemetry.LoopID.String(r.task.GetLoopId()))
	_, span := r.Tracing.Worker().Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
	return span
}

// quoter returns what makes free text fit for a span, or nil if spans may hold none.
func (r *run) quoter(ctx context.Context) func(string) string {
	if !r.task.GetTraced() || !r.Tracing.Content() {
		return nil
	}
	if r.private == nil {
		mask, err := situation.PrivateMask(ctx, r.Blobs, r.task.GetInputs())
		if err != nil {
			return nil
		}
		r.private = mask
	}
	return func(text string) string { return telemetry.Cut(r.private(r.clean(text)), maxQuoted) }
}

// tracePrompt records what a program is told, since its model calls cannot be seen.
func (r *run) tracePrompt(ctx context.Context, prompt string) {
	if quote := r.quoter(ctx); quote != nil {
		message := telemetry.Message{Role: "user", Parts: telemetry.TextParts(quote(prompt))}
		r.startSpan(ctx, "prompt", trace.SpanKindInternal, telemetry.JSON(telemetry.InputMessages, message)).End()
	}
}

// traceCall starts the span of one model call, and returns what ends it.
func (m *modelRun) traceCall(ctx context.Context, request model.Request) func(*model.Reply, error) {
	host, port := m.client.Server()
	span := m.startSpan(ctx, telemetry.Chat+" "+m.agent.GetName(), trace.SpanKindClient, telemetry.Operation.String(telemetry.Chat),
		telemetry.Provider.String(m.agent.GetProvider()), telemetry.Model.String(m.agent.GetName()), semconv.ServerAddress(host), semconv.ServerPort(port))
	quote := m.quoter(ctx)
	return func(reply *model.Reply, err error) {
		defer span.End()
		span.SetAttributes(telemetry.Spent(m.meter.Priced(reply.Usage))...)
		if reply.Estimated {
			span.SetAttributes(attribute.Bool("agentloop.usage.estimated", true))
		}
		if quote != nil {
			span.SetAttributes(asked(request, quote)...)
		}
		if err != nil {
			fail(span, errorType(err), err.Error(), quote)
			return
		}
		span.SetAttributes(telemetry.FinishReasons.StringSlice([]string{finishReason(reply)}))
		if quote != nil {
			span.SetAttributes(telemetry.JSON(telemetry.OutputMessages, answered(reply, quote)))
		}
	}
}

// useTool calls a tool within a span.
func (m *modelRun) useTool(ctx context.Context, call model.Call, limit int) (toolbox.Outcome, error) {
	// A name that the model made up is free text.
	name := "unknown"
	if slices.ContainsFunc(m.tools.Tools(), func(tool model.Tool) bool { return tool.Name == call.Name }) {
		name = call.Name
	}
	span := m.startSpan(ctx, telemetry.ExecuteTool+" "+name, trace.SpanKindInternal, telemetry.Operation.String(telemetry.ExecuteTool),
		telemetry.ToolName.String(name), telemetry.ToolCallID.String(telemetry.Cut(m.clean(call.ID), maxName)))
	defer span.End()
	quote := m.quoter(ctx)
	outcome, err := m.tools.Call(ctx, call, limit)
	if quote != nil {
		span.SetAttributes(telemetry.ToolArguments.String(quote(call.Arguments)), telemetry.ToolResult.String(quote(outcome.Text)))
	}
	if err != nil {
		fail(span, errorType(err), err.Error(), quote)
	} else if outcome.Failed {
		fail(span, "tool_error", "", nil)
	}
	return outcome, err
}

func fail(span trace.Span, kind, cause string, quote func(string) string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(kind))
	if quote == nil {
		span.SetStatus(codes.Error, "")
	} else {
		span.SetStatus(codes.Error, quote(cause))
	}
}

func errorType(err error) string {
	met, isOutage := errors.AsType[*outage.Error](err)
	switch {
	case isOutage && (met.Permanent || met.Lasting):
		return "refused"
	case isOutage:
		return "outage"
	case errors.Is(err, model.ErrContextFull):
		return "context_full"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return "stopped"
	default:
		return "_OTHER"
	}
}
