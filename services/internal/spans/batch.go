package spans

import (
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// spansPerRequest keeps a request within the 4 MiB that collectors take.
const spansPerRequest = 1000

// batch sorts spans into OTLP requests. They are finished when they are made, with
// IDs and a service of their own, so the SDK's tracers have nothing to add.
type batch struct {
	requests [][]*tracepb.ResourceSpans
	// open holds each service's part of the last request.
	open      map[string]*tracepb.ScopeSpans
	spans     int
	resources map[string]*resourcepb.Resource
}

func newBatch() *batch {
	return &batch{open: map[string]*tracepb.ScopeSpans{}, resources: map[string]*resourcepb.Resource{}}
}

func (b *batch) clear() { b.requests, b.spans = nil, 0; clear(b.open) }

func (b *batch) add(service string, span *tracepb.Span) {
	if b.spans%spansPerRequest == 0 {
		b.requests = append(b.requests, nil)
		clear(b.open)
	}
	part := b.open[service]
	if part == nil {
		part = &tracepb.ScopeSpans{Scope: &commonpb.InstrumentationScope{Name: telemetry.Scope}}
		request := &b.requests[len(b.requests)-1]
		*request = append(*request, &tracepb.ResourceSpans{Resource: b.resource(service), ScopeSpans: []*tracepb.ScopeSpans{part}})
		b.open[service] = part
	}
	part.Spans, b.spans = append(part.Spans, span), b.spans+1
}

// resource leaves out which process this is, since another may have done the work.
func (b *batch) resource(service string) *resourcepb.Resource {
	if b.resources[service] == nil {
		kept, _ := telemetry.Resource(service).Set().Filter(func(pair attribute.KeyValue) bool {
			return pair.Key != semconv.ServiceInstanceIDKey && pair.Key != semconv.HostNameKey && !strings.HasPrefix(string(pair.Key), "k8s.pod.")
		})
		b.resources[service] = &resourcepb.Resource{Attributes: encode(kept.ToSlice())}
	}
	return b.resources[service]
}

func encode(attributes []attribute.KeyValue) []*commonpb.KeyValue {
	// One allocation for all saves most of a span's cost.
	store := make([]struct {
		pair  commonpb.KeyValue
		value commonpb.AnyValue
	}, len(attributes))
	pairs := make([]*commonpb.KeyValue, len(attributes))
	for n, given := range attributes {
		pair, value := &store[n].pair, &store[n].value
		pairs[n], pair.Key, pair.Value = pair, string(given.Key), value
		switch given.Value.Type() {
		case attribute.BOOL:
			value.Value = &commonpb.AnyValue_BoolValue{BoolValue: given.Value.AsBool()}
		case attribute.INT64:
			value.Value = &commonpb.AnyValue_IntValue{IntValue: given.Value.AsInt64()}
		case attribute.FLOAT64:
			value.Value = &commonpb.AnyValue_DoubleValue{DoubleValue: given.Value.AsFloat64()}
		case attribute.STRINGSLICE:
			list := &commonpb.ArrayValue{}
			for _, text := range given.Value.AsStringSlice() {
				list.Values = append(list.Values, &commonpb.AnyValue{Value: textValue(text)})
			}
			value.Value = &commonpb.AnyValue_ArrayValue{ArrayValue: list}
		default:
			value.Value = textValue(given.Value.AsString())
		}
	}
	return pairs
}

// textValue mends what would keep a whole request from being marshalled.
func textValue(text string) *commonpb.AnyValue_StringValue {
	return &commonpb.AnyValue_StringValue{StringValue: strings.ToValidUTF8(text, "\uFFFD")}
}
