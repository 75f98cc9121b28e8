package chart

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

const monitored = `
tls: {existingSecret: tls}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
otel:
  endpoint: http://jaeger.monitoring:4318
  collector: {enabled: true}
  env: [{name: OTEL_TRACES_SAMPLER, value: always_on}]
worker: {env: [{name: OTEL_TRACES_SAMPLER, value: always_off}]}`

func shipped(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(root + "/" + path)
	must(t, err)
	return string(text)
}

func TestTheAlertsPassTheirTests(t *testing.T) {
	needs(t, "promtool")
	dependOn("deploy/monitoring", "helm")
	if out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", root+"/deploy/monitoring/alerts_test.yaml").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestEachAlertHasATestAndARunbookEntry(t *testing.T) {
	rules := parse(t, shipped(t, "deploy/monitoring/alerts.yaml")).at("groups.0.rules").items()
	runbook, tests := shipped(t, "docs/runbook.md"), shipped(t, "deploy/monitoring/alerts_test.yaml")
	if entries := strings.Count(runbook, "\n## "); entries != len(rules) {
		t.Errorf("%d alerts have %d entries", len(rules), entries)
	}
	for _, rule := range rules {
		name, link := rule.text("alert"), rule.text("annotations.runbook_url")
		if !strings.Contains(runbook, "\n## "+name+"\n") || !strings.HasSuffix(link, "docs/runbook.md#"+strings.ToLower(name)) {
			t.Errorf("%s links to no entry of its own", name)
		}
		if !strings.Contains(tests, link) {
			t.Errorf("no test sees %s fire", name)
		}
	}
}

func TestTheChartCarriesTheMonitoringFilesUnchanged(t *testing.T) {
	all := render(t, monitored)
	all["PrometheusRule/alerts"].is(t, "spec", shipped(t, "deploy/monitoring/alerts.yaml"))
	all["ConfigMap/dashboard"].is(t, "metadata.labels.grafana_dashboard", `"1"`)
	parse(t, all["ConfigMap/dashboard"].at("data").strings()["agentloop.json"]).is(t, "panels", parse(t, shipped(t, "deploy/monitoring/dashboard.json")).at("panels").String())
	equal(t, "the collector's config", []string{strings.TrimSpace(all["ConfigMap/collector"].at("data").strings()["collector.yaml"])},
		strings.TrimSpace(shipped(t, "deploy/monitoring/collector.yaml")))
}

func TestPodsExportWhereTheValuesSay(t *testing.T) {
	const endpoint = "spec.containers.0.env.OTEL_EXPORTER_OTLP_ENDPOINT.value"
	all := render(t, monitored)
	pods, direct := all.pods(), render(t, "tls: {existingSecret: tls}\notel: {endpoint: 'https://otlp.example.com', protocol: grpc, metrics: true}").pods()
	for name, sampler := range map[string]string{"gateway": "always_on", "verifier": "always_on", "worker-default-default": "always_off"} {
		pods[name].is(t, endpoint, "http://agentloop-collector.loops.svc.cluster.local:4318")
		pods[name].is(t, "spec.containers.0.env.OTEL_METRICS_EXPORTER.value", "none")
		pods[name].is(t, "spec.containers.0.env.OTEL_TRACES_SAMPLER.value", sampler)
		direct[name].is(t, endpoint, "https://otlp.example.com")
		direct[name].is(t, "spec.containers.0.env.OTEL_EXPORTER_OTLP_PROTOCOL.value", "grpc")
		direct[name].is(t, "spec.containers.0.env.OTEL_METRICS_EXPORTER.value", "otlp")
		render(t, "").pods()[name].is(t, endpoint, "null")
	}
	pods["collector"].is(t, "spec.containers.0.env.TRACES_ENDPOINT.value", "http://jaeger.monitoring:4318")

	worker := caller{"loops", pods["worker-default-default"].at("metadata.labels").strings()}
	equal(t, "a worker reaches", all.reachableBy(worker), "collector:4318", "gateway:7420")
	equal(t, "Prometheus reaches", all.reachableBy(caller{namespace: "monitoring"}), "collector:8889", "gateway:7420")
	all["NetworkPolicy/worker"].is(t, "spec.egress.2.to.0.podSelector.matchExpressions.0.values", "[collector]")
}

func TestMistakesInMonitoringAreRefusedByName(t *testing.T) {
	for otel, want := range map[string]string{
		"{endpoint: 'jaeger:4318'}":    "endpoint",
		"{collector: {enabled: true}}": "set otel.endpoint",
		"{metrics: true}":              "set otel.endpoint",
		"{endpoint: 'http://a:4317', protocol: grpc, collector: {enabled: true}}": "speaks only http/protobuf",
	} {
		if _, err := template(t, "agentloop", "tls: {existingSecret: tls}\notel: "+otel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", otel, err, want)
		}
	}
}
