//go:build k8s

package k8s

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// release is the chart, installed in a Kubernetes namespace of its own.
type release struct {
	namespace string
	values    []string
}

func newRelease(t *testing.T, namespace string) *release {
	t.Helper()
	r := &release{namespace: namespace, values: []string{"-f", "testdata/common.yaml", "-f", "testdata/" + namespace + ".yaml"}}
	run(t, "kubectl", "create", "namespace", namespace)
	run(t, "kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		if t.Failed() {
			pods, _ := try(ctx, nil, "kubectl", "-n", namespace, "get", "pods", "-o", "wide")
			events, _ := try(ctx, nil, "kubectl", "-n", namespace, "get", "events", "--field-selector", "type=Warning,reason!=Unhealthy")
			t.Logf("\n%s\n%s", pods, events)
		}
		// The namespace lingers for minutes after its pods. The next test needs only their CPU and the node's port.
		_, _ = try(ctx, nil, "kubectl", "delete", "namespace", namespace, "--wait=false")
		_, _ = try(ctx, nil, "kubectl", "-n", namespace, "delete", "services,pods", "--all")
	})
	return r
}

// helm installs or upgrades. The flags stay for later upgrades.
func (r *release) helm(t *testing.T, flags ...string) {
	t.Helper()
	must(t, r.tryHelm(t.Context(), flags...))
	r.values = append(r.values, flags...)
}

func (r *release) tryHelm(ctx context.Context, flags ...string) error {
	upgrade := []string{"helm", "upgrade", "--install", "agentloop", "../../helm/agentloop", "-n", r.namespace, "--wait", "--timeout", "5m"}
	_, err := try(ctx, nil, slices.Concat(upgrade, r.values, flags)...)
	return err
}

func (r *release) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, append([]string{"kubectl", "-n", r.namespace}, args...)...)
}

func (r *release) secret(t *testing.T, name, key string) string {
	t.Helper()
	return r.kubectl(t, "get", "secret", name, "-o", fmt.Sprintf("go-template={{index .data %q | base64decode}}", key))
}

func (r *release) pods(t *testing.T, component, field string) []string {
	t.Helper()
	return strings.Fields(r.kubectl(t, "get", "pods", "-l", "app.kubernetes.io/component="+component, "-o", "jsonpath={.items[*]"+field+"}"))
}

// reaches reports whether a worker can open a connection to a port of a pod in this cluster.
func (r *release) reaches(t *testing.T, deployment, address, port string) bool {
	t.Helper()
	probe := `if timeout 2 bash -c "</dev/tcp/$0/$1"; then echo open; else echo closed; fi`
	return r.kubectl(t, "exec", "deployment/"+deployment, "--", "sh", "-c", probe, address, port) == "open"
}

// client is the CLI, outside the cluster.
type client struct{ env []string }

func newClient(t *testing.T, ca, namespace, token string) client {
	t.Helper()
	return client{[]string{
		"AGENTLOOP_SERVER=" + os.Getenv("NODE") + ":30420", "AGENTLOOP_CA=" + write(t, "ca.crt", ca),
		"AGENTLOOP_NAMESPACE=" + namespace, "AGENTLOOP_TOKEN=" + token, "AGENTLOOP_DIR=" + t.TempDir(),
	}}
}

func (c client) try(ctx context.Context, args ...string) (string, error) {
	return try(ctx, c.env, append([]string{"agentloop"}, args...)...)
}

func (c client) json(ctx context.Context, into any, args ...string) error {
	out, err := c.try(ctx, append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), into)
}

// report runs testdata/command.yaml, and returns what its agent wrote.
func (c client) report(t *testing.T, goal string) string {
	t.Helper()
	out := t.TempDir()
	_, err := c.try(t.Context(), "run", absolute(t, "testdata/command.yaml"), goal)
	must(t, err)
	_, err = c.try(t.Context(), "artifacts", "--out", out)
	must(t, err)
	report, err := os.ReadFile(filepath.Join(out, "report.txt"))
	must(t, err)
	return string(report)
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

func mint(t *testing.T) (token, hash string) {
	t.Helper()
	var minted struct{ Token, SHA256 string }
	must(t, client{}.json(t.Context(), &minted, "token", "ci", "--role", "submitter"))
	return minted.Token, minted.SHA256
}
