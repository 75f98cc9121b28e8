package chart

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestMistakesAreRefusedByName(t *testing.T) {
	// A given certificate saves making keys.
	const given = "\ntls: {existingSecret: tls}"
	for values, want := range map[string]string{
		"image: {repository: ''}" + given:                                             "build and push them",
		"image: {repository: 'registry.example.com/agentloop:1.0'}":                   "repository",
		"image: {tag: 1.10}":                                                          "tag",
		"workers: {replicas: 2}":                                                      "workers",
		"embeddings: {baseURL: 'http://llm'}" + given:                                 "set embeddings.model",
		"embeddings: {model: m}" + given:                                              "set embeddings.keySecret",
		"embeddings: {model: m, baseURL: 'http://me:key@llm'}":                        "baseURL",
		"nats: {replicas: 2}":                                                         "replicas",
		"namespaces: {Team: {}}":                                                      "Team",
		"namespaces: {a: {allow: {command: true}}}":                                   "command",
		"namespaces: {a: {agents: {default: {modle: x}}}}":                            "modle",
		"namespaces: {a: {pools: {gpu: {replicas: 2}}}}":                              "replicas",
		"namespaces: {a: {pools: {gpu: {worker: {autoscaling: {kind: KEDA}}}}}}":      "keda",
		"namespaces: {a: {tokens: [{name: ci, role: submitter, sha256: agl_A}]}}":     "sha256",
		"namespaces: {helm-test: {}}" + given:                                         "choose another name",
		"redis: {external: {url: 'redis://:password@host'}}":                          "url",
		"redis: {external: {passwordSecret: login}}" + given:                          "set redis.external.url",
		"nats: {external: {urls: ['nats://a'], authSecret: login}}" + given:           "set both auth",
		"nats: {external: {urls: ['nats://a']}}\nworker: {autoscaling: {kind: keda}}": "set nats.external.monitoring.endpoint",
		"worker: {autoscaling: {kind: hpa, minReplicas: 11}}" + given:                 "pool default of namespace default",
		"tls: {existingSecret: tls, extraNames: [a.example.com]}":                     "put those names in the certificate",
		"overrides: {Deployment/agentloop-gateway: {spec: {replicas: 1}}}" + given:    "these exist: ConfigMap/config,",
	} {
		if _, err := template(t, "agentloop", values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", values, err, want)
		}
	}
}

func TestOverridesPatchAnyObject(t *testing.T) {
	all := render(t, `
tls: {existingSecret: tls}
overrides:
  "*/*": {metadata: {labels: {cost-centre: "42"}}}
  Deployment/*: {spec: {replicas: 5}}
  Deployment/planner: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: a}, {topologyKey: b}]}}}}
  Deployment/gateway:
    spec:
      replicas: 0
      template:
        spec:
          topologySpreadConstraints: []
          containers:
            - name: agentloop
              args: [serve, gateway, --json]
              securityContext: {readOnlyRootFilesystem: false}
              env: [{name: AGENTLOOP_LEASE, value: 1m}, {name: AGENTLOOP_REDIS_PASSWORD, value: ""}]
            - {name: proxy, image: proxy}`)
	for _, object := range all {
		object.is(t, "metadata.labels.cost-centre", `"42"`)
	}
	all["Deployment/planner"].is(t, "spec.replicas", "5")
	all["Deployment/gateway"].is(t, "spec.replicas", "0")
	all.pods()["planner"].is(t, "spec.topologySpreadConstraints", "[{topologyKey: a}, {topologyKey: b}]")
	pod := all.pods()["gateway"].at("spec")
	pod.is(t, "topologySpreadConstraints", "[]")
	pod.is(t, "volumes.settings.projected.defaultMode", "288")
	pod.is(t, "containers.proxy.image", "proxy")
	container := pod.at("containers.agentloop")
	container.is(t, "args", "[serve, gateway, --json]")
	container.is(t, "securityContext", "{allowPrivilegeEscalation: false, readOnlyRootFilesystem: false, capabilities: {drop: [ALL]}}")
	container.is(t, "env.AGENTLOOP_LEASE.value", "1m")
	container.is(t, "env.AGENTLOOP_LISTEN.value", `":7420"`)
	container.is(t, "env.AGENTLOOP_REDIS_PASSWORD", `{name: AGENTLOOP_REDIS_PASSWORD, value: ""}`)
}

func TestTheManualsValuesRender(t *testing.T) {
	page, err := os.ReadFile(root + "/docs/kubernetes.md")
	must(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		render(t, strings.ReplaceAll(example[1], "HEX", strings.Repeat("a", 64)))
	}
}
