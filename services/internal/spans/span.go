package spans

import (
	"context"
	"encoding/hex"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/story"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	maxText = 1 << 10
	maxName = 128
)

// traced is one loop being exported.
type traced struct {
	*story.Story
	ref  eventlog.Ref
	root telemetry.Root
	// mask is nil unless free text was asked for. It was made for the loop at maskedAt.
	mask     func(string) string
	maskedAt *eventsv1.Draft
	scratch  []attribute.KeyValue
}

func (t *traced) prepare(ctx context.Context, config Config) (err error) {
	if !t.root.IsValid() {
		t.root = telemetry.RootOf(t.Request.GetTraceparent())
	}
	if config.Tracing.Content() && (t.mask == nil || t.maskedAt != t.Draft) {
		t.mask, err = situation.PrivateMask(ctx, config.Blobs.Store(t.ref.Namespace), t.Inputs())
		t.maskedAt = t.Draft
	}
	return err
}

// quote returns free text as a span may hold it, or "". Workers have masked their secrets in it.
func (t *traced) quote(text string) string {
	if t.mask == nil || text == "" {
		return ""
	}
	return telemetry.Cut(secret.Own().Text(t.mask(text)), maxText)
}

func (t *traced) span(i *story.Interval) *tracepb.Span {
	traceID, spanID := t.root.TraceOf(i.Stage, i.Cycle, i.Item, i.Items), t.root.SpanOf(i.ID)
	span := &tracepb.Span{
		TraceId: traceID[:], SpanId: spanID[:], Name: telemetry.Cut(nameOf(i), maxName), Kind: tracepb.Span_SPAN_KIND_INTERNAL, Flags: uint32(t.root.TraceFlags()),
		StartTimeUnixNano: uint64(i.Start.UnixNano()), EndTimeUnixNano: uint64(i.End.UnixNano()),
	}
	switch {
	case i.Parent == nil:
		span.ParentSpanId, _ = hex.DecodeString(t.Request.GetTrace().GetParentSpanId())
	case i.Kind == story.Item && traceID != t.root.TraceID():
		span.Links = append(span.Links, t.link(i.Parent))
	default:
		parent := t.root.SpanOf(i.Parent.ID)
		span.ParentSpanId = parent[:]
	}
	for _, item := range i.Examples {
		if item.Items > telemetry.SmallFanOut {
			span.Links = append(span.Links, t.link(item))
		}
	}
	if i.Kind == story.Service {
		span.Kind = tracepb.Span_SPAN_KIND_CONSUMER
	}
	t.scratch = t.describe(t.scratch[:0], i)
	if i.Outcome == story.Failed || i.Outcome == story.Faulted {
		span.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: t.quote(i.Why)}
		t.scratch = append(t.scratch, semconv.ErrorTypeKey.String(string(i.Outcome)))
	}
	span.Attributes = encode(t.scratch)
	return span
}

func (t *traced) link(to *story.Interval) *tracepb.Span_Link {
	traceID, spanID := t.root.TraceOf(to.Stage, to.Cycle, to.Item, to.Items), t.root.SpanOf(to.ID)
	var about attributes
	about.text("agentloop.outcome", string(to.Outcome))
	if to.Item > 0 {
		about.add(itemIndex.Int(int(to.Item) - 1))
	}
	return &tracepb.Span_Link{TraceId: traceID[:], SpanId: spanID[:], Attributes: encode(about)}
}

func nameOf(i *story.Interval) string {
	switch i.Kind {
	case story.Phase:
		return story.Word(i.Phase)
	case story.Stage:
		return "stage " + i.Stage
	case story.Item:
		return "item " + i.Stage
	case story.Service:
		return "process " + destinationOf(i)
	case story.Agent:
		return telemetry.InvokeAgent + " " + i.Task.Role
	case story.Run:
		return "run " + i.Task.Check.GetGate()
	case story.Gate:
		return "gate " + i.Verdict.GetGate()
	default:
		return plainNames[i.Kind]
	}
}

var plainNames = map[story.Kind]string{
	story.Loop: "loop", story.Cycle: "cycle", story.Queue: "queue", story.BackOff: "wait back-off",
	story.CoolDown: "wait provider", story.Person: "wait person", story.Interruption: "wait resume",
}

// destinationOf returns the start of the subject that woke a step.
func destinationOf(i *story.Interval) string {
	switch {
	case i.Task != nil:
		return "loops.task"
	case i.Phase == eventsv1.Phase_PHASE_EXECUTE:
		return "loops.verify"
	default:
		return "loops." + story.Word(i.Phase)
	}
}
