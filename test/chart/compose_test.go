package chart

import (
	"context"
	"crypto/tls"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

func composeServices(t *testing.T) value {
	t.Helper()
	text, err := os.ReadFile(root + "/deploy/compose.yaml")
	must(t, err)
	return parse(t, string(text)).at("services")
}

func (v value) texts() (texts []string) {
	for _, item := range v.items() {
		texts = append(texts, item.any.(string))
	}
	return texts
}

func TestComposeKeepsWorkersFromTheStores(t *testing.T) {
	services := composeServices(t)
	for name := range services.strings() {
		if slices.Contains(services.at(name+".networks").texts(), "outside") != (name == "worker" || name == "gateway") {
			t.Errorf("%s is on %s", name, services.at(name+".networks"))
		}
	}
	services.is(t, "worker.networks", "[outside]")
	services.is(t, "worker.volumes", `["worker:/etc/agentloop/worker:ro"]`)
}

// Each container but Redis is a process here. Its files are moved into a folder, and its address to loopback.
func TestComposeRunsALoop(t *testing.T) {
	needs(t, "openssl")
	services, dir := composeServices(t), t.TempDir()
	names := []string{"gateway", "memory", "dispatcher", "planner", "verifier", "compressor"}
	moves, addresses := []string{"/etc/", dir + "/", "/data", dir + "/data"}, map[string]string{}
	for _, name := range names {
		addresses[name] = freeAddress(t)
		moves = append(moves, name+":7420", addresses[name])
	}
	move := strings.NewReplacer(moves...).Replace
	must(t, os.Mkdir(dir+"/agentloop", 0o700))
	must(t, os.Mkdir(dir+"/compose", 0o700))
	for _, file := range []string{"setup.sh", "namespaces.yaml", "nats.conf"} {
		text, err := os.ReadFile(root + "/deploy/compose/" + file)
		must(t, err)
		must(t, os.WriteFile(dir+"/compose/"+file, []byte(move(string(text))), 0o600))
	}
	path := "PATH=" + filepath.Dir(binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := func(env []string, argv ...string) *exec.Cmd {
		c := exec.CommandContext(ctx, argv[0], argv[1:]...)
		c.Env = append([]string{path, "HOME=" + t.TempDir()}, env...)
		c.Dir, c.Stderr, c.WaitDelay = t.TempDir(), t.Output(), time.Second
		return c
	}

	setUp := func() string {
		argv := services.at("setup.entrypoint").texts()
		must(t, command(nil, argv[0], move(argv[1]), move(argv[2]), strconv.Itoa(os.Getuid())).Run())
		token, err := os.ReadFile(dir + "/agentloop/services/client/token")
		must(t, err)
		return string(token)
	}
	if first, second := setUp(), setUp(); first != second {
		t.Error("a second start changed the admin's token")
	}
	pair, err := tls.LoadX509KeyPair(dir+"/agentloop/services/tls.crt", dir+"/agentloop/services/tls.key")
	must(t, err)
	for _, dialled := range []string{"gateway", "memory", "dispatcher", "localhost"} {
		must(t, pair.Leaf.VerifyHostname(dialled))
	}

	nats := startNATS(t, move(services.text("nats.command.1")))
	for _, name := range append(names, "worker") {
		variables, argv := services.at(name+".environment").strings(), services.at(name+".command").texts()
		checkVariables(t, argv[0], slices.Collect(maps.Keys(variables)))
		var env []string
		for variable, text := range variables {
			if strings.HasPrefix(variable, "AGENTLOOP_") {
				env = append(env, variable+"="+move(text))
			}
		}
		env = append(env, "AGENTLOOP_LISTEN="+addresses[name], "AGENTLOOP_NATS="+nats, "AGENTLOOP_REDIS=")
		process := command(env, append([]string{binary(t)}, argv...)...)
		must(t, process.Start())
		t.Cleanup(func() { _ = process.Wait() })
	}

	client := dir + "/agentloop/services/client"
	pipeline, err := filepath.Abs(root + "/test/k8s/testdata/load.yaml")
	must(t, err)
	must(t, command([]string{"AGENTLOOP_SERVER=" + addresses["gateway"], "AGENTLOOP_CA=" + client + "/ca.crt", "AGENTLOOP_TOKEN_FILE=" + client + "/token"},
		"sh", "-ec", `until agentloop list; do sleep 0.2; done; agentloop run "$0" compose`, pipeline).Run())
}

func startNATS(t *testing.T, config string) (url string) {
	t.Helper()
	options, err := server.ProcessConfigFile(config)
	must(t, err)
	if !options.SyncAlways {
		t.Error("NATS acknowledges writes before it syncs them")
	}
	options.Host, options.Port, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	nats, err := server.NewServer(options)
	must(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return nats.ClientURL()
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
