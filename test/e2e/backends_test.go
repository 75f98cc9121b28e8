//go:build backends

// These tests run a real Jaeger, Prometheus and collector: `make test-jaeger test-prometheus`.

package e2e

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func monitoringFile(name string) string { return filepath.Join(repoRoot, "deploy", "monitoring", name) }

// backend starts another's program with only these variables, and waits until it answers at path.
func backend(p *project, env []string, address, path, program string, args ...string) *daemon {
	p.Helper()
	if _, err := exec.LookPath(program); err != nil {
		p.Fatal(err)
	}
	s := newSite(p)
	s.env, s.address = slices.Concat(env, []string{"HOME=" + s.dir}), address
	d := s.launch(program, address, args...)
	p.await(program, func() bool {
		if !d.running() {
			p.Fatalf("%s exited", program)
		}
		return d.probe(path) == http.StatusOK
	})
	return d
}

// collect starts a collector with the config that is shipped, and points p at it.
func collect(p *project, protocol, tracesTo string) *daemon {
	p.Helper()
	at := map[string]string{"grpc": freeAddress(p), "http/protobuf": freeAddress(p), "metrics": freeAddress(p)}
	env := []string{"TRACES_ENDPOINT=" + tracesTo}
	for variable, use := range map[string]string{"GRPC_PORT": "grpc", "HTTP_PORT": "http/protobuf", "METRICS_PORT": "metrics"} {
		_, port, _ := net.SplitHostPort(at[use])
		env = append(env, variable+"="+port)
	}
	p.env = append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+at[protocol], "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol)
	return backend(p, env, at["metrics"], "/metrics", "otelcol", "--config", monitoringFile("collector.yaml"))
}

const jaegerConfig = `
receivers: {otlp: {protocols: {http: {endpoint: %q}}}}
exporters: {jaeger_storage_exporter: {trace_storage: kept}}
extensions:
  jaeger_storage: {backends: {kept: {memory: {max_traces: 1000}}}}
  jaeger_query: {storage: {traces: kept}, http: {endpoint: %q}, grpc: {endpoint: %q}}
service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines: {traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}}
  telemetry: {metrics: {level: none}}
`

func TestJaegerGivesBackTheWholeTrace(t *testing.T) {
	for _, route := range []string{"directly", "through the collector"} {
		t.Run(route, func(t *testing.T) {
			p := newProject(t, nil)
			intake, query, config := freeAddress(t), freeAddress(t), filepath.Join(t.TempDir(), "jaeger.yaml")
			p.write(config, fmt.Sprintf(jaegerConfig, intake, query, freeAddress(t)))
			jaeger := backend(p, []string{"OTEL_TRACES_SAMPLER=always_off"}, query, "/api/services", "jaeger", "--config", config)
			if route == "directly" {
				p.env = append(p.env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+intake+"/v1/traces")
			} else {
				collect(p, "grpc", "http://"+intake)
			}
			checkEventfulTrace(p, jaeger.readTrace)
		})
	}
}

// readTrace asks Jaeger as its own UI does.
func (d *daemon) readTrace(id string) (all spans) {
	status, body := d.get("", "/api/traces/"+id)
	if status == http.StatusNotFound {
		return nil
	}
	trace := decode[struct {
		Data []struct {
			Processes map[string]struct{ ServiceName string }
			Spans     []struct {
				SpanID, OperationName, ProcessID string
				StartTime                        int64
				References                       []struct{ RefType, SpanID string }
				Tags                             []struct {
					Key   string
					Value any
				}
			}
		}
	}](d, body).Data[0]
	for _, given := range trace.Spans {
		s := span{
			trace: id, id: given.SpanID, name: given.OperationName, service: trace.Processes[given.ProcessID].ServiceName,
			start: time.UnixMicro(given.StartTime), attributes: map[string]string{},
		}
		for _, reference := range given.References {
			if reference.RefType == "CHILD_OF" {
				s.parent = reference.SpanID
			}
		}
		for _, tag := range given.Tags {
			// A list comes back as JSON.
			s.attributes[tag.Key] = strings.Trim(fmt.Sprint(tag.Value), `[]"`)
		}
		all = append(all, s)
	}
	return all
}

const prometheusConfig = `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: agentloop, honor_labels: true, static_configs: [{targets: [%s], labels: {namespace: loops}}]}]
`

func TestPrometheusAnswersEveryQueryOfTheDashboardAndTheAlerts(t *testing.T) {
	for _, route := range []string{"scraping the cluster", "scraping the collector"} {
		t.Run(route, func(t *testing.T) {
			p := newProject(t, nil)
			var targets []string
			if route == "scraping the collector" {
				targets = append(targets, collect(p, "http/protobuf", newReceiver(t).url).address)
				p.env = append(p.env, "OTEL_METRIC_EXPORT_INTERVAL=1000")
			}
			f := newFleet(p)
			if targets == nil {
				for _, process := range f.processes {
					targets = append(targets, process.address)
				}
			}
			address, config := freeAddress(t), filepath.Join(t.TempDir(), "prometheus.yaml")
			p.write(config, fmt.Sprintf(prometheusConfig, monitoringFile("alerts.yaml"), strings.Join(targets, ", ")))
			prometheus := backend(p, nil, address, "/-/ready", "prometheus", "--config.file", config, "--web.listen-address", address, "--storage.tsdb.path", t.TempDir())
			prometheus.awaitData([]string{"count(agentloop_ready == 1) == 7"})
			f.work()
			if route == "scraping the collector" {
				// There a series has no sample at zero, so only a second rise shows.
				prometheus.awaitData([]string{`agentloop_pool_backlog{pool="gpu"}`, `agentloop_loops_ended_total{pipeline="fault"}`, "agentloop_escalations_total"})
				f.work()
			}
			panels, alerts := dashboardQueries(t), prometheus.alertSelectors()
			prometheus.awaitData(append(panels, alerts...))
			t.Logf("%d queries of the dashboard and %d selectors of the alerts gave data", len(panels), len(alerts))
		})
	}
}

func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	text, err := os.ReadFile(monitoringFile("dashboard.json"))
	if err != nil {
		t.Fatal(err)
	}
	dashboard := decode[struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct{ Targets []struct{ Expr string } }
	}](t, string(text))
	fill := strings.NewReplacer("$install", "loops", "$namespace", "default", "$__range", "10m", "$__rate_interval", "10m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, fill.Replace(target.Expr))
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, regexp.MustCompile(`label_values\((\w+), (\w+)\)`).ReplaceAllString(variable.Query, `$1{$2!=""}`))
		}
	}
	return queries
}

// alertSelectors returns the series that the loaded rules read. promtool's tests make up their own.
func (d *daemon) alertSelectors() (selectors []string) {
	_, body := d.get("", "/api/v1/rules")
	for _, rule := range decode[struct {
		Data struct {
			Groups []struct {
				Rules []struct{ Query, Health string }
			}
		}
	}](d, body).Data.Groups[0].Rules {
		equal(d, rule.Health, "ok")
		selectors = append(selectors, regexp.MustCompile(`agentloop_\w+(\{.*?\})?`).FindAllString(rule.Query, -1)...)
	}
	selectors = slices.DeleteFunc(selectors, func(name string) bool { return name == "agentloop_namespace" || name == "agentloop_service" })
	slices.Sort(selectors)
	return slices.Compact(selectors)
}

// awaitData waits until each query gives a number, and one above zero if it asks for a rise.
func (d *daemon) awaitData(queries []string) {
	d.Helper()
	for _, query := range queries {
		rises := strings.Contains(query, "rate(") || strings.Contains(query, "increase(")
		d.await("data from "+query, func() bool {
			time.Sleep(50 * time.Millisecond)
			status, body := d.get("", "/api/v1/query?query="+url.QueryEscape(query))
			if status != http.StatusOK {
				d.Fatalf("%s: %s", query, body)
			}
			for _, series := range decode[struct {
				Data struct{ Result []struct{ Value [2]any } }
			}](d, body).Data.Result {
				if value, _ := strconv.ParseFloat(fmt.Sprint(series.Value[1]), 64); !math.IsNaN(value) && !math.IsInf(value, 0) && (value > 0 || !rises) {
					return true
				}
			}
			return false
		})
	}
}
