package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// site is the machine of an operator: a folder apart from any user's project,
// and the servers and workers that were started in it.
type site struct {
	*project
	// address is where clients call.
	address string
}

// newSite shares the box with p, so that the agents of p's loops can write to it.
func newSite(p *project) *site {
	return &site{project: &project{TB: p.TB, dir: p.TempDir(), box: p.box, env: slices.Clone(p.env)}}
}

// serveAll starts every service in one process, and points p at it.
func serveAll(p *project, flags ...string) *site {
	p.Helper()
	s := newSite(p)
	s.address = s.serve(flags...).address
	p.use(s)
	return s
}

func (p *project) use(s *site) { p.env = append(p.env, "AGENTLOOP_SERVER="+s.address) }

// daemon is a process that runs until it is stopped.
type daemon struct {
	*site
	program string
	args    []string
	address string
	command *exec.Cmd
	logFile string
	exited  chan struct{}
}

var lastPort atomic.Int32

// freeAddress stays below the ports that the kernel gives to clients, so that a restarted server gets its own back.
func freeAddress(tb testing.TB) string {
	tb.Helper()
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 10000+(os.Getpid()%40*500+int(lastPort.Add(1)))%20000)
		if listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", address); err == nil {
			_ = listener.Close()
			return address
		}
	}
}

func (s *site) launch(program, address string, args ...string) *daemon {
	s.Helper()
	d := &daemon{site: s, program: program, args: args, address: address, logFile: filepath.Join(s.TempDir(), "log")}
	d.begin()
	s.Cleanup(func() {
		_ = d.command.Process.Kill()
		<-d.exited
		if s.Failed() {
			log := d.log()
			s.Logf("%s %s:\n%s", filepath.Base(program), strings.Join(args[:min(2, len(args))], " "), log[max(0, len(log)-2000):])
		}
	})
	return d
}

// begin starts the process, or starts it again once it has exited.
func (d *daemon) begin() *daemon {
	d.Helper()
	log, err := os.OpenFile(d.logFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		d.Fatal(err)
	}
	defer log.Close()
	command, exited := exec.CommandContext(context.Background(), d.program, d.args...), make(chan struct{})
	command.Dir, command.Env, command.Stdout, command.Stderr = d.dir, d.env, log, log
	if err := command.Start(); err != nil {
		d.Fatal(err)
	}
	d.command, d.exited = command, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	return d
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(d.logFile)
	return string(text)
}

func (d *daemon) send(signal syscall.Signal) *daemon {
	d.Helper()
	if err := d.command.Process.Signal(signal); err != nil {
		d.Fatal(err)
	}
	return d
}

func (d *daemon) running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

// ends waits for the process, which must exit with this status. A signal gives -1.
func (d *daemon) ends(want int) *daemon {
	d.Helper()
	d.await(d.args[0]+" to exit", func() bool { return !d.running() })
	equal(d, d.command.ProcessState.ExitCode(), want)
	return d
}

// probe returns the status of a GET, or zero.
func (d *daemon) probe(path string) int {
	scheme := "http://"
	if slices.Contains(d.args, "--tls-cert") {
		scheme = "https://"
	}
	// As a kubelet's probe does.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}} //nolint:gosec // see above
	request, _ := http.NewRequestWithContext(d.Context(), http.MethodGet, scheme+d.address+path, nil)
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d *daemon) ready() *daemon {
	d.Helper()
	d.await(strings.Join(d.args[:2], " ")+" to be ready", func() bool {
		if !d.running() {
			d.Fatalf("%v exited", d.args)
		}
		return d.probe("/readyz") == http.StatusOK
	})
	return d
}

func (s *site) agentloop(args ...string) *daemon {
	s.Helper()
	address := freeAddress(s)
	if i := slices.Index(args, "--listen"); i >= 0 {
		address = args[i+1]
	} else {
		args = append(slices.Clip(args), "--listen", address)
	}
	return s.launch(filepath.Join(binDir, "agentloop"), address, args...)
}

// serve starts `serve` on a free port, and waits until it is ready.
func (s *site) serve(args ...string) *daemon {
	s.Helper()
	return s.agentloop(append([]string{"serve"}, args...)...).ready()
}

// worker starts one for the site's server, and waits until it has joined.
func (s *site) worker(flags ...string) *daemon {
	s.Helper()
	return s.agentloop(append([]string{"worker", "--server", s.address}, flags...)...).ready()
}

var buildNATS = sync.OnceValue(func() error {
	command := exec.CommandContext(context.Background(), "go", "build", "-o", filepath.Join(binDir, "nats-server"), "github.com/nats-io/nats-server/v2")
	command.Dir, command.Stderr = repoRoot, os.Stderr
	return command.Run()
})

// nats starts one server or a cluster, each with moreConfig, and returns their URLs too.
func (s *site) nats(size int, moreConfig string) (nodes []*daemon, urls string) {
	s.Helper()
	if err := buildNATS(); err != nil {
		s.Fatal(err)
	}
	var routes, all []string
	for range size {
		routes = append(routes, freeAddress(s))
	}
	for i, route := range routes {
		address, file := freeAddress(s), filepath.Join(s.TempDir(), "nats.conf")
		config := fmt.Sprintf("server_name: n%d\nlisten: %s\njetstream {store_dir: %q, sync_interval: always}\n%s\n", i, address, s.TempDir(), moreConfig)
		if size > 1 {
			config += fmt.Sprintf("cluster {name: test, listen: %s, routes: [nats://%s]}\n", route, strings.Join(routes, ", nats://"))
		}
		s.write(file, config)
		nodes, all = append(nodes, s.launch(filepath.Join(binDir, "nats-server"), address, "-c", file)), append(all, "nats://"+address)
	}
	return nodes, strings.Join(all, ",")
}

// redis starts a server that keeps nothing, and returns its URL too.
func (s *site) redis() (*daemon, string) {
	s.Helper()
	needs(s, "redis-server")
	address := freeAddress(s)
	host, port, _ := net.SplitHostPort(address)
	d := s.launch("redis-server", address, "--bind", host, "--port", port, "--save", "")
	s.await("Redis", func() bool { return strings.Contains(d.log(), "Ready to accept") })
	return d, "redis://" + address
}

var serviceNames = []string{"memory", "dispatcher", "gateway", "planner", "verifier", "compressor"}

// serveApart starts replicas of each service, every one a process, and points the
// site at the first gateway. Replica i calls replica i of the others.
func (s *site) serveApart(replicas int, flags ...string) map[string][]*daemon {
	s.Helper()
	services := map[string][]*daemon{}
	for range replicas {
		addresses := map[string]string{}
		for _, name := range serviceNames {
			addresses[name] = freeAddress(s)
		}
		for _, name := range serviceNames {
			args := []string{"serve", name, "--listen", addresses[name], "--memory-addr", addresses["memory"], "--dispatcher-addr", addresses["dispatcher"]}
			services[name] = append(services[name], s.agentloop(append(args, flags...)...))
		}
	}
	for _, all := range services {
		for _, replica := range all {
			replica.ready()
		}
	}
	s.address = services["gateway"][0].address
	return services
}
