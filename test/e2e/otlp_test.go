package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metricspb "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	tracespb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

type span struct {
	trace, id, parent, name, service string
	start, end                       time.Time
	failed                           bool
	attributes                       map[string]string
	// links hold the IDs of spans.
	links []string
}

type spans []span

func (all spans) where(keep func(span) bool) spans {
	return slices.DeleteFunc(slices.Clone(all), func(s span) bool { return !keep(s) })
}

// named returns them in the order of their starts.
func (all spans) named(name string) spans {
	found := all.where(func(s span) bool { return s.name == name })
	slices.SortFunc(found, func(a, b span) int { return a.start.Compare(b.start) })
	return found
}

func (all spans) values(key string) string {
	var values []string
	for _, s := range all {
		values = append(values, s.attributes[key])
	}
	return strings.Join(values, " ")
}

func (all spans) sum(key string) (sum float64) {
	for _, s := range all {
		value, _ := strconv.ParseFloat(s.attributes[key], 64)
		sum += value
	}
	return sum
}

func (all spans) distinct(of func(span) string) []string {
	set := map[string]bool{}
	for _, s := range all {
		set[of(s)] = true
	}
	return slices.Sorted(maps.Keys(set))
}

// orphans returns those whose parent is not in their trace.
func (all spans) orphans() spans {
	known := map[string]bool{}
	for _, s := range all {
		known[s.trace+s.id] = true
	}
	return all.where(func(s span) bool { return s.parent != "" && !known[s.trace+s.parent] })
}

// lineage returns the names from a span's root down to it.
func (all spans) lineage(s span) string {
	if n := slices.IndexFunc(all, func(other span) bool { return other.id == s.parent }); n >= 0 {
		return all.lineage(all[n]) + " > " + s.name
	}
	return s.name
}

// receiver takes OTLP over both HTTP and gRPC, on one loopback port.
type receiver struct {
	url string
	// down makes it answer 503.
	down atomic.Bool

	mu sync.Mutex
	// byID holds each span once, as a backend does, and repeats counts the rest.
	byID    map[string]span
	repeats int
	// counts holds each counter's latest value, by name and labels.
	counts map[string]float64
	// last is the protocol and the authorization of the latest request.
	last string
}

func newReceiver(tb testing.TB) *receiver {
	tb.Helper()
	r := &receiver{byID: map[string]span{}, counts: map[string]float64{}}
	calls, routes := grpc.NewServer(), http.NewServeMux()
	tracespb.RegisterTraceServiceServer(calls, traceService{receiver: r})
	metricspb.RegisterMetricsServiceServer(calls, metricsService{receiver: r})
	routes.Handle("/", calls)
	routes.Handle("POST /v1/traces", overHTTP(traceService{receiver: r}.Export))
	routes.Handle("POST /v1/metrics", overHTTP(metricsService{receiver: r}.Export))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.mu.Lock()
		r.last = request.Header.Get("Content-Type") + " " + request.Header.Get("Authorization")
		r.mu.Unlock()
		routes.ServeHTTP(w, request)
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	tb.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// export has everything that p starts from now on report to a new receiver.
func (p *project) export(more ...string) *receiver {
	p.Helper()
	r := newReceiver(p)
	p.env = append(append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+r.url), more...)
	return r
}

func overHTTP[Request, Response any](export func(context.Context, *Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request := new(Request)
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, any(request).(proto.Message)) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		_, _ = export(r.Context(), request)
	}
}

func (r *receiver) spans() spans {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.byID))
}

func (r *receiver) trace(id string) spans {
	return r.spans().where(func(s span) bool { return s.trace == id })
}

type traceService struct {
	tracespb.UnimplementedTraceServiceServer
	*receiver
}

func (r traceService) Export(_ context.Context, request *tracespb.ExportTraceServiceRequest) (*tracespb.ExportTraceServiceResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		service := asTexts(resource.GetResource().GetAttributes())["service.name"]
		for _, scope := range resource.GetScopeSpans() {
			for _, given := range scope.GetSpans() {
				s := span{
					trace: hex.EncodeToString(given.GetTraceId()), id: hex.EncodeToString(given.GetSpanId()), parent: hex.EncodeToString(given.GetParentSpanId()),
					name: given.GetName(), service: service, attributes: asTexts(given.GetAttributes()), failed: given.GetStatus().GetCode() == 2,
					start: time.Unix(0, int64(given.GetStartTimeUnixNano())), end: time.Unix(0, int64(given.GetEndTimeUnixNano())),
				}
				if message := given.GetStatus().GetMessage(); message != "" {
					s.attributes["status"] = message
				}
				for _, link := range given.GetLinks() {
					s.links = append(s.links, hex.EncodeToString(link.GetSpanId()))
				}
				if _, again := r.byID[s.id]; again {
					r.repeats++
				}
				r.byID[s.id] = s
			}
		}
	}
	return &tracespb.ExportTraceServiceResponse{}, nil
}

type metricsService struct {
	metricspb.UnimplementedMetricsServiceServer
	*receiver
}

func (r metricsService) Export(_ context.Context, request *metricspb.ExportMetricsServiceRequest) (*metricspb.ExportMetricsServiceResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range request.GetResourceMetrics() {
		for _, scope := range resource.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				for _, point := range metric.GetSum().GetDataPoints() {
					r.counts[fmt.Sprint(metric.GetName(), " ", slices.Sorted(maps.Values(asTexts(point.GetAttributes()))))] = point.GetAsDouble()
				}
			}
		}
	}
	return &metricspb.ExportMetricsServiceResponse{}, nil
}

func asTexts(pairs []*commonpb.KeyValue) map[string]string {
	texts := map[string]string{}
	for _, pair := range pairs {
		texts[pair.GetKey()] = asText(pair.GetValue())
	}
	return texts
}

func asText(value *commonpb.AnyValue) string {
	if list := value.GetArrayValue(); list != nil {
		var items []string
		for _, item := range list.GetValues() {
			items = append(items, asText(item))
		}
		return strings.Join(items, ",")
	}
	message := value.ProtoReflect()
	return fmt.Sprint(message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Interface())
}
