//go:build k8s

package k8s

import (
	"os"
	"path/filepath"
	"testing"
)

// TestExternal installs as a GitOps tool would: NATS, Redis and every secret are there beforehand.
func TestExternal(t *testing.T) {
	r := newRelease(t, "external")
	dir := t.TempDir()
	run(t, "sh", "testdata/external.sh", dir, r.namespace)
	r.kubectl(t, "apply", "-f", "testdata/stores.yaml")
	r.helm(t)
	if generated := r.kubectl(t, "get", "secrets", "-l", "app.kubernetes.io/name=agentloop", "-o", "name"); generated != "" {
		t.Errorf("the chart generated %s", generated)
	}
	run(t, "helm", "test", "agentloop", "-n", r.namespace, "--logs")

	ca, err := os.ReadFile(filepath.Join(dir, "services/ca.crt"))
	must(t, err)
	newClient(t, string(ca), "default", r.secret(t, "admin", "token")).report(t, "external")

	const workers = "agentloop-worker-default-default"
	stores := r.kubectl(t, "get", "pod", "stores", "-o", "jsonpath={.status.podIP}")
	if r.reaches(t, workers, stores, "4222") || r.reaches(t, workers, stores, "6379") {
		t.Error("a worker reaches the external NATS or Redis")
	}
	r.helm(t, "--set-json", `networkPolicy.workerEgress=[{"to": [{"podSelector": {"matchLabels": {"app": "stores"}}}], "ports": [{"port": 6379}]}]`)
	if r.reaches(t, workers, stores, "4222") || !r.reaches(t, workers, stores, "6379") {
		t.Error("networkPolicy.workerEgress must open the one port that it names")
	}
}

// TestDefaults installs with nothing set but the images and a way in.
func TestDefaults(t *testing.T) {
	r := newRelease(t, "defaults")
	r.helm(t)
	run(t, "helm", "test", "agentloop", "-n", r.namespace, "--logs")
	admin := newClient(t, r.secret(t, "agentloop-tls", "ca.crt"), "default", r.secret(t, "agentloop-admin-token", "token"))
	if _, err := admin.try(t.Context(), "run", absolute(t, "testdata/command.yaml"), "refused"); err == nil {
		t.Error("a pipeline brought a command, which nobody allowed")
	}
	_, err := admin.try(t.Context(), "run", absolute(t, "testdata/template.yaml"), "first")
	must(t, err)
}
