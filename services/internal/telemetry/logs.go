package telemetry

import (
	"context"
	"io"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// maxLogValue cuts what a task's fault can put into the operator's log.
const maxLogValue = 1000

type loopKey struct{}

// WithLoop returns ctx about a loop, which every line logged with it then names.
// A span of ctx is kept if it lies in the loop's trace.
func WithLoop(ctx context.Context, namespace, id, traceparent string) context.Context {
	if within := WithTraceparent(ctx, traceparent); trace.SpanContextFromContext(within).TraceID() != trace.SpanContextFromContext(ctx).TraceID() {
		ctx = within
	}
	return context.WithValue(ctx, loopKey{}, [2]string{namespace, id})
}

// LogOptions say how a daemon logs.
type LogOptions struct {
	JSON   bool
	Level  slog.Level
	Masker *secret.Masker
}

// NewLogger returns one that adds the IDs that a context holds, and masks secrets.
func NewLogger(w io.Writer, options LogOptions) *slog.Logger {
	chosen := &slog.HandlerOptions{Level: options.Level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			// It is masked whole, since a secret that was cut is not known again.
			text := options.Masker.Text(attr.Value.String())
			if len(text) > maxLogValue {
				text = strings.ToValidUTF8(text[:maxLogValue], "") + "…"
			}
			return slog.String(attr.Key, text)
		}
		if attr.Value.Kind() == slog.KindDuration {
			return slog.String(attr.Key, attr.Value.String())
		}
		return attr
	}}
	if options.JSON {
		return slog.New(withIDs{slog.NewJSONHandler(w, chosen)})
	}
	return slog.New(withIDs{slog.NewTextHandler(w, chosen)})
}

type withIDs struct{ slog.Handler }

func (h withIDs) Handle(ctx context.Context, record slog.Record) error {
	record = record.Clone()
	if about, ok := ctx.Value(loopKey{}).([2]string); ok {
		record.Add("namespace", about[0], "loop", about[1])
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		record.Add("trace_id", span.TraceID().String(), "span_id", span.SpanID().String())
	}
	return h.Handler.Handle(ctx, record)
}

func (h withIDs) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withIDs{h.Handler.WithAttrs(attrs)}
}

func (h withIDs) WithGroup(name string) slog.Handler { return withIDs{h.Handler.WithGroup(name)} }
