package telemetry

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const (
	// A worker's spans are in no log, so they wait only this long: kill -9 would lose them.
	workerDelay = 100 * time.Millisecond
	// workerBatch keeps a request of prompts within the 4 MiB that collectors take.
	workerBatch = 32
	// FlushTime bounds the sending of a backlog at exit, to a collector that answers.
	FlushTime = 5 * time.Second
)

// Tracing is a process's way to its collector. A nil one traces nothing.
type Tracing struct {
	collector *collector
	exit      context.CancelFunc
	content   bool
	// sampler makes no spans: it only names and samples loops, as the OTEL_ variables say.
	sampler        trace.Tracer
	worker, memory *sdk.TracerProvider
}

// OpenTracing returns nil if no collector is named. It dials nothing. warn hears of a bad
// variable, which stops no work, and once of each outage.
func OpenTracing(ctx context.Context, warn func(text string)) *Tracing {
	c := &collector{warn: warn}
	protocol, err := ProtocolFor("TRACES")
	switch protocol {
	case GRPC:
		c.Client = otlptracegrpc.NewClient(otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{}))
	case HTTP:
		c.Client = otlptracehttp.NewClient(otlptracehttp.WithRetry(otlptracehttp.RetryConfig{}))
	}
	var exporter sdk.SpanExporter
	if c.Client != nil {
		exporter, err = otlptrace.New(ctx, quiet{c})
	}
	if err != nil {
		warn(fmt.Sprintf("spans are not exported: %v", err))
	}
	if err != nil || c.Client == nil {
		return nil
	}
	capture := strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")))
	t := &Tracing{
		collector: c, content: slices.Contains([]string{"true", "span_only", "span_and_event"}, capture),
		sampler: sdk.NewTracerProvider().Tracer(Scope),
	}
	c.exiting, t.exit = context.WithCancel(context.Background())
	var batching []sdk.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
		batching = append(batching, sdk.WithBatchTimeout(workerDelay))
	}
	if t.content {
		batching = append(batching, sdk.WithMaxExportBatchSize(workerBatch))
	}
	// The gateway has sampled the loop, and the others only follow. They share one queue, which the worker's provider flushes.
	follow, queue := sdk.WithSampler(sdk.ParentBased(sdk.NeverSample())), sdk.WithSpanProcessor(sdk.NewBatchSpanProcessor(exporter, batching...))
	t.worker = sdk.NewTracerProvider(sdk.WithResource(Resource("worker")), follow, queue)
	t.memory = sdk.NewTracerProvider(sdk.WithResource(Resource("memory")), follow, queue)
	return t
}

// Begin puts a new loop in the caller's trace, or else in a new one. If spans are
// exported, it also names the loop's own span, and samples it.
func (t *Tracing) Begin(ctx context.Context, request *eventsv1.Submitted) {
	if t == nil {
		request.Traceparent = Traceparent(ensureTrace(ctx))
		return
	}
	caller := trace.SpanContextFromContext(ctx)
	ctx, span := t.sampler.Start(ctx, "loop")
	defer span.End()
	if request.Traceparent = Traceparent(ctx); !span.SpanContext().IsSampled() {
		return
	}
	if request.Trace = (&eventsv1.Trace{}); caller.IsValid() {
		request.Trace.ParentSpanId = caller.SpanID().String()
	}
}

// Content reports whether spans may hold prompts, outputs and other free text.
func (t *Tracing) Content() bool { return t != nil && t.content }

// Worker returns the tracer for what happens within a task.
func (t *Tracing) Worker() trace.Tracer {
	if t == nil {
		return noop.Tracer{}
	}
	return t.worker.Tracer(Scope)
}

// Memory returns the tracer for the memory service's calls to a model.
func (t *Tracing) Memory() trace.Tracer {
	if t == nil {
		return noop.Tracer{}
	}
	return t.memory.Tracer(Scope)
}

// Send exports finished spans, through any outage. It fails only if ctx or the process ends first.
func (t *Tracing) Send(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	return t.collector.UploadTraces(ctx, spans)
}

// Hurry says that the process is exiting: from now on, nothing waits for a collector that fails.
func (t *Tracing) Hurry() {
	t.exit()
	go t.worker.ForceFlush(context.Background()) // the collector warns of a failure
}

// Close sends what is unsent.
func (t *Tracing) Close() {
	if t == nil {
		return
	}
	t.exit()
	ctx, cancel := context.WithTimeout(context.Background(), FlushTime)
	defer cancel()
	_ = t.worker.Shutdown(ctx) // the collector has warned
}
