//go:build k8s

package k8s

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const teamWorkers = "agentloop-worker-team-a-default"

// bundled is a release with its own NATS and Redis, and generated secrets.
type bundled struct {
	*release
	ca        string
	submitter client
}

func TestBundled(t *testing.T) {
	b := bundled{release: newRelease(t, "bundled")}
	token, hash := mint(t)
	b.helm(t, "--set-string", "namespaces.team-a.tokens[0].name=ci,namespaces.team-a.tokens[0].role=submitter,namespaces.team-a.tokens[0].sha256="+hash)
	b.ca = b.secret(t, "agentloop-tls", "ca.crt")
	b.submitter = newClient(t, b.ca, "team-a", token)

	t.Run("helm test", func(t *testing.T) { run(t, "helm", "test", "agentloop", "-n", b.namespace, "--logs") })
	t.Run("a command agent", b.commandAgent)
	t.Run("workers are kept apart", b.workersAreKeptApart)
	t.Run("a pool's backlog", b.backlog)
	t.Run("no container crashed", b.noCrashes)
	t.Run("a new image under load, and back", b.newImageAndBack)
	t.Run("NATS restarts under load", b.restartNATS)
	t.Run("no container crashed since", b.noCrashes)
	t.Run("upgrade", b.upgrade)
	t.Run("an upgrade from a full stop", b.upgradeFromAStop)
	t.Run("uninstall", b.uninstall)
}

func (b bundled) commandAgent(t *testing.T) {
	if got, want := b.submitter.report(t, "first"), "user 65532\ngit works\ntoken hidden\n"; got != want {
		t.Errorf("the agent reported %q, want %q", got, want)
	}
	token, _ := mint(t)
	_, err := newClient(t, b.ca, "team-a", token).try(t.Context(), "list")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 4 {
		t.Errorf("an unlisted token got %v, want exit 4", err)
	}
	files := b.kubectl(t, "exec", "deployment/"+teamWorkers, "--", "sh", "-c", "ls -d /etc/agentloop/*/* /run/secrets 2>/dev/null; true")
	if want := "/etc/agentloop/tls/ca.crt\n/etc/agentloop/worker/token"; files != want {
		t.Errorf("a worker holds %q, want %q", files, want)
	}
}

func (b bundled) workersAreKeptApart(t *testing.T) {
	for _, target := range []string{"gateway:7420", "nats:4222", "nats:6222", "nats:8222", "redis:6379", "memory:7420", "dispatcher:7420", "planner:7420", "verifier:7420", "compressor:7420"} {
		component, port, _ := strings.Cut(target, ":")
		address := b.pods(t, component, ".status.podIP")[0]
		// No policy binds the node, so this shows that something listens.
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", net.JoinHostPort(address, port))
		must(t, err)
		must(t, conn.Close())
		if got := b.reaches(t, teamWorkers, address, port); got != (component == "gateway") {
			t.Errorf("a worker reaches %s: %v", target, got)
		}
	}
}

// backlog does by hand what KEDA would: it reads the place that the ScaledObject names, and scales from zero.
func (b bundled) backlog(t *testing.T) {
	const workers = "agentloop-worker-team-a-burst"
	b.kubectl(t, "scale", "deployment/"+workers, "--replicas", "0")
	b.kubectl(t, "wait", "--for", "delete", "pods", "-l", "agentloop/pool=worker-team-a-burst", "--timeout", "2m")
	var trigger struct{ NatsServerMonitoringEndpoint, Account, Stream, Consumer string }
	must(t, json.Unmarshal([]byte(b.kubectl(t, "get", "scaledobject", workers, "-o", "jsonpath={.spec.triggers[0].metadata}")), &trigger))
	lagIs := func(want int) func() error {
		return func() error {
			lag, err := b.lag(t, trigger.NatsServerMonitoringEndpoint, trigger.Account, trigger.Stream, trigger.Consumer)
			if err == nil && lag != want {
				err = fmt.Errorf("the lag is %d, want %d", lag, want)
			}
			return err
		}
	}
	must(t, lagIs(0)())
	var ids []string
	for i := range 3 {
		ids = append(ids, fmt.Sprint("burst-", i))
		_, err := b.submitter.try(t.Context(), "run", absolute(t, "testdata/burst.yaml"), "wait", "--detach", "--id", ids[i])
		must(t, err)
	}
	eventually(t, lagIs(3))
	b.kubectl(t, "scale", "deployment/"+workers, "--replicas", "1")
	b.submitter.awaitCompleted(t, ids)
	eventually(t, lagIs(0))
}

func (b bundled) noCrashes(t *testing.T) {
	crashed := b.kubectl(t, "get", "pods", "-o", `go-template={{range .items}}{{$pod := .metadata.name}}{{range .status.containerStatuses}}`+
		`{{if .restartCount}}{{$pod}}: {{.lastState.terminated.message}}{{end}}{{end}}{{end}}`)
	if crashed != "" {
		t.Error(crashed)
	}
}

func (b bundled) upgrade(t *testing.T) {
	secrets := func() string {
		return b.kubectl(t, "get", "secrets", "-l", "app.kubernetes.io/name=agentloop", "-o", "jsonpath={.items[*].data}")
	}
	before, gateways := secrets(), b.pods(t, "gateway", ".metadata.name")
	token, hash := mint(t)
	b.helm(t, "--set-string", "namespaces.team-a.tokens[1].name=later,namespaces.team-a.tokens[1].role=viewer,namespaces.team-a.tokens[1].sha256="+hash)
	if secrets() != before {
		t.Error("the upgrade changed a generated secret")
	}
	viewer := newClient(t, b.ca, "team-a", token)
	eventually(t, func() error { _, err := viewer.try(t.Context(), "list"); return err })

	certificate := b.secret(t, "agentloop-tls", "tls.crt")
	b.helm(t, "--set", "tls.extraNames={10.200.0.1,10.200.0.2}")
	if b.secret(t, "agentloop-tls", "tls.crt") == certificate || b.secret(t, "agentloop-tls", "ca.crt") != b.ca {
		t.Error("a new name must bring a new certificate, from the same CA")
	}
	run(t, "ip", "address", "add", "10.200.0.2/24", "dev", "node0")
	eventually(t, func() error { _, err := viewer.try(t.Context(), "list", "--server", "10.200.0.2:30420"); return err })
	if now := b.pods(t, "gateway", ".metadata.name"); !slices.Equal(now, gateways) {
		t.Errorf("a token and a name replaced the gateways %v with %v", gateways, now)
	}

	if err := b.tryHelm(t.Context(), "--set", "nats.replicas=1"); err == nil || !strings.Contains(err.Error(), "set it back to 3") {
		t.Errorf("shrinking NATS gave %v", err)
	}
	b.helm(t, "--set", "namespaces.team-b.allow.commands=true")
	newClient(t, b.ca, "team-b", b.secret(t, "agentloop-admin-token", "token")).report(t, "a new team")
}

func (b bundled) uninstall(t *testing.T) {
	run(t, "helm", "uninstall", "agentloop", "-n", b.namespace, "--wait")
	eventually(t, func() error {
		kinds := "all,secrets,configmaps,networkpolicies,pdb,scaledobjects,servicemonitors"
		if left := b.kubectl(t, "get", kinds, "-l", "app.kubernetes.io/name=agentloop,app.kubernetes.io/component!=test", "-o", "name"); left != "" {
			return errors.New("left behind: " + left)
		}
		return nil
	})
	if claims := strings.Fields(b.kubectl(t, "get", "pvc", "-o", "name")); len(claims) != 3 {
		t.Errorf("the volumes that hold the loops must stay, and these did: %v", claims)
	}
}
