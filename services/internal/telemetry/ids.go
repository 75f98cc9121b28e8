package telemetry

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// Root is a loop's own span. The IDs of all its others follow from it and from the log,
// so any process can name a span that another will export.
type Root struct{ trace.SpanContext }

// RootOf reads a loop's traceparent.
func RootOf(traceparent string) Root {
	return Root{trace.SpanContextFromContext(WithTraceparent(context.Background(), traceparent))}
}

// SpanOf returns the ID of an interval's span.
func (r Root) SpanOf(id story.ID) trace.SpanID {
	if id.Kind == story.Loop {
		return r.SpanID()
	}
	sum := r.hash(byte(id.Kind), id.Seq, id.N, "")
	return trace.SpanID(sum[:8])
}

// SmallFanOut is the most items that stay in their loop's trace.
const SmallFanOut = 100

// TraceOf returns the trace that holds a stage's spans. In a large fan-out, each item has one for each cycle.
func (r Root) TraceOf(stage string, cycle, item, items int32) trace.TraceID {
	if item == 0 || items <= SmallFanOut {
		return r.TraceID()
	}
	sum := r.hash(byte(story.Loop), uint64(cycle), item, stage)
	return trace.TraceID(sum[:16])
}

func (r Root) hash(kind byte, wide uint64, narrow int32, text string) [sha256.Size]byte {
	own := r.SpanID()
	key := append(append(make([]byte, 0, 64), own[:]...), kind)
	return sha256.Sum256(append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(key, wide), uint32(narrow)), text...))
}

// OfAttempt returns the trace context of a task's present attempt, and whether that span will be exported.
func OfAttempt(state *loop.State, task *loop.Step) (traceparent string, traced bool) {
	if state.Request.GetTrace() == nil {
		return state.Request.GetTraceparent(), false
	}
	root := RootOf(state.Request.GetTraceparent())
	attempt := root.WithSpanID(root.SpanOf(story.ID{Kind: story.AttemptKind(task.Check), Seq: task.ID, N: task.Attempt}))
	if task.Item > 0 {
		attempt = attempt.WithTraceID(root.TraceOf(task.Stage, state.Cycle, task.Item, int32(state.Stage(task.Stage).Fan.Len())))
	}
	return Traceparent(trace.ContextWithSpanContext(context.Background(), attempt)), true
}
