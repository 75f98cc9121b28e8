package chart

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestEachServiceAndPoolHasADeployment(t *testing.T) {
	equal(t, "Deployments", render(t, "teams.yaml").ids("Deployment"),
		"Deployment/compressor", "Deployment/dispatcher", "Deployment/gateway", "Deployment/memory", "Deployment/planner", "Deployment/redis",
		"Deployment/verifier", "Deployment/worker-007-default", "Deployment/worker-team-a-default", "Deployment/worker-team-a-gpu")
}

func TestPodsAreRestrictedAndProbed(t *testing.T) {
	for name, pod := range render(t, "teams.yaml").pods() {
		t.Run(name, func(t *testing.T) {
			pod.is(t, "spec.automountServiceAccountToken", "false")
			pod.is(t, "spec.enableServiceLinks", "false")
			pod.is(t, "spec.securityContext.runAsNonRoot", "true")
			pod.is(t, "spec.securityContext.seccompProfile", "{type: RuntimeDefault}")
			container := pod.at("spec.containers.0")
			container.is(t, "securityContext", "{allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}")
			for _, probe := range []string{"readinessProbe", "livenessProbe"} {
				port := container.text(probe+".httpGet.port") + container.text(probe+".tcpSocket.port")
				if name != "test" && container.at("ports."+port).any == nil {
					t.Errorf("its %s names no port of its own", probe)
				}
			}
		})
	}
}

func TestEachPodHasOneOwnerAndOneBudget(t *testing.T) {
	all := render(t, "teams.yaml")
	for name, pod := range all.pods() {
		var owners, budgets []string
		for id, object := range all {
			switch kind, owner, _ := strings.Cut(id, "/"); {
			case !selects(object.at("spec.selector"), pod.at("metadata.labels").strings()):
			case kind == "Deployment" || kind == "StatefulSet":
				owners = append(owners, owner)
			case kind == "PodDisruptionBudget":
				budgets = append(budgets, owner)
			}
		}
		if name != "test" && name != "redis" {
			equal(t, "owners of "+name, owners, name)
			equal(t, "budgets of "+name, budgets, name)
		}
	}
}

func TestAPoolsSettingsLieOverItsTeamsAndTheCharts(t *testing.T) {
	all := render(t, "teams.yaml")
	gpu := all.pods()["worker-team-a-gpu"].at("spec.containers.0")
	gpu.is(t, "image", "registry.example.com/cuda:1")
	gpu.is(t, "env.AGENTLOOP_POOL.value", "gpu")
	gpu.is(t, "env.AGENTLOOP_CONCURRENCY.value", `"1"`)
	gpu.is(t, "env.EVERYWHERE.value", "yes please")
	gpu.is(t, "env.LEVEL", "{name: LEVEL, value: pool}")
	gpu.is(t, "envFrom", "[{secretRef: {name: team-a-keys}}, {secretRef: {name: gpu-keys}}]")
	gpu.is(t, "resources", "{requests: {cpu: 250m, memory: 512Mi}, limits: {nvidia.com/gpu: 1}}")

	other := all.pods()["worker-007-default"].at("spec.containers.0")
	other.is(t, "image", "registry.example.com/agentloop-worker:1.0")
	other.is(t, "env.AGENTLOOP_NAMESPACE.value", `"007"`)
	other.is(t, "envFrom", "null")
	other.is(t, "workingDir", "/opt/agentloop")
	all["Deployment/worker-007-default"].is(t, "spec.replicas", "0")
}

func TestAWorkerIsNotKilledWhileItDrains(t *testing.T) {
	pod := render(t, "teams.yaml").pods()["worker-team-a-gpu"]
	drain, err := time.ParseDuration(pod.text("spec.containers.0.env.AGENTLOOP_DRAIN.value"))
	must(t, err)
	grace, err := strconv.Atoi(pod.text("spec.terminationGracePeriodSeconds"))
	must(t, err)
	if drain != 2_000_000*time.Second || float64(grace) <= drain.Seconds() {
		t.Errorf("it drains for %s, and is killed after %d s", drain, grace)
	}
}

func TestPoolsScale(t *testing.T) {
	all := render(t, "teams.yaml")
	keda, hpa := all["ScaledObject/worker-team-a-gpu"], all["HorizontalPodAutoscaler/worker-team-a-default"]
	keda.is(t, "spec.scaleTargetRef.name", "agentloop-worker-team-a-gpu")
	keda.is(t, "spec.minReplicaCount", "0")
	keda.is(t, "spec.triggers.0.metadata", `{natsServerMonitoringEndpoint: "agentloop-nats.loops.svc.cluster.local:8222", useHttps: "false",
		account: $G, stream: loops, consumer: pool_team-a_gpu, lagThreshold: "1"}`)
	hpa.is(t, "spec.scaleTargetRef.name", "agentloop-worker-team-a-default")
	hpa.is(t, "spec.minReplicas", "1")
	// An upgrade would undo the autoscaler's work.
	all["Deployment/worker-team-a-gpu"].is(t, "spec.replicas", "null")
	all["Deployment/worker-team-a-default"].is(t, "spec.replicas", "null")

	external := render(t, "external.yaml")["ScaledObject/worker-default-default"].at("spec.triggers.0.metadata")
	external.is(t, "natsServerMonitoringEndpoint", "nats.example.com:8222")
	external.is(t, "account", "LOOPS")
}

func TestBundledNATSSyncsEveryWrite(t *testing.T) {
	for _, values := range []string{"", "teams.yaml"} {
		if config := render(t, values)["ConfigMap/nats"].at("data").strings()["nats.conf"]; !strings.Contains(config, "sync_interval: always") {
			t.Errorf("NATS is configured as:\n%s", config)
		}
	}
	render(t, "teams.yaml").pods()["planner"].is(t, "spec.containers.0.env.AGENTLOOP_REPLICAS.value", `"3"`)
}

func TestAnyNamesMakeValidAndDistinctObjects(t *testing.T) {
	long := strings.Repeat("x", 62)
	all := renderAs(t, "9."+strings.Repeat("r", 51), `
tls: {existingSecret: tls}
worker: {autoscaling: {kind: keda}}
namespaces:
  default: null
  a: {pools: {b-c: {}, B-c: {}, b_c: {}, d_: null}}
  a-b: {pools: {c: {}}}
  `+long+`-: {pools: {`+long+`1: {}, `+long+`2: {}}}`)
	if pools := all.ids("ScaledObject"); len(pools) != 10 {
		t.Errorf("ten pools became %q", pools)
	}
	label := regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)
	for id, object := range all {
		name := object.text("metadata.name")
		if object.text("kind") == "ScaledObject" {
			name = "keda-hpa-" + name
		}
		if object.text("kind") != "Secret" && !label.MatchString(name) {
			t.Errorf("%s is no DNS label", id)
		}
	}
}
