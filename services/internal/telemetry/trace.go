// Package telemetry carries W3C trace context over every hop of a loop: message
// headers, gRPC metadata and the TRACEPARENT variable.
package telemetry

import (
	"context"
	"crypto/rand"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// Header names the trace context in a message. NATS headers are case-sensitive.
const Header = "traceparent"

const stateHeader = "tracestate"

// WithTraceparent returns ctx within that trace, or as it is if the text is invalid.
func WithTraceparent(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Header: traceparent})
}

// Traceparent returns the trace context of ctx, or "".
func Traceparent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[Header]
}

// ensureTrace returns ctx within the caller's trace, or else within a new one.
func ensureTrace(ctx context.Context) context.Context {
	if trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	config := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
	rand.Read(config.TraceID[:])
	rand.Read(config.SpanID[:])
	return trace.ContextWithSpanContext(ctx, trace.NewSpanContext(config))
}

// TraceID returns the trace that a traceparent belongs to.
func TraceID(traceparent string) string {
	return trace.SpanContextFromContext(WithTraceparent(context.Background(), traceparent)).TraceID().String()
}

// FromCaller returns a gRPC call's context within its caller's trace.
func FromCaller(ctx context.Context) context.Context {
	if sent := metadata.ValueFromIncomingContext(ctx, Header); len(sent) > 0 {
		state := strings.Join(metadata.ValueFromIncomingContext(ctx, stateHeader), ",")
		return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Header: sent[0], stateHeader: state})
	}
	return ctx
}

// DialOption makes a gRPC client send its trace context.
func DialOption() grpc.DialOption {
	return grpc.WithPerRPCCredentials(traceMetadata{})
}

// traceMetadata uses the one hook that serves calls and streams alike at no further cost.
type traceMetadata struct{}

func (traceMetadata) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier, nil
}

func (traceMetadata) RequireTransportSecurity() bool { return false }
