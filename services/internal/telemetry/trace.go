// Package telemetry carries W3C trace context over every hop of a loop: message
// headers, gRPC metadata and the TRACEPARENT variable.
package telemetry

import (
	"context"
	"crypto/rand"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
)

// Header names the trace context in a message. NATS headers are case-sensitive.
const Header = "traceparent"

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

// ServerOption makes a gRPC server read its callers' trace context.
func ServerOption() grpc.ServerOption {
	return grpc.StatsHandler(otelgrpc.NewServerHandler(otelgrpc.WithPropagators(propagation.TraceContext{})))
}

// DialOption makes a gRPC client send its trace context.
func DialOption() grpc.DialOption {
	return grpc.WithStatsHandler(otelgrpc.NewClientHandler(otelgrpc.WithPropagators(propagation.TraceContext{})))
}
