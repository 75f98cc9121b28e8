package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var services = []string{"gateway", "memory", "planner", "dispatcher", "verifier", "compressor"}

const (
	// commandPool is served by `agentloop worker`, and functionPool by this program through the Go SDK.
	commandPool, functionPool = "default", "functions"
	workerSlots               = 8
	// poolSlots is what a pool's two workers can run at once.
	poolSlots = 2 * workerSlots
)

// lay decides every process's command line, and opens a link for each connection that it will make.
func (c *cluster) lay(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c.ports = map[string]int{}
	c.add("nats", 3)
	c.add("redis", 1)
	for _, role := range append(slices.Clone(services), "worker", "function worker") {
		c.add(role, len(replicaIPs))
	}
	for _, p := range c.all {
		if c.ports[p.role] == 0 {
			c.ports[p.role] = c.freePort(ctx)
		}
		if p.role == "nats" {
			c.ports[p.name], c.ports[p.name+" routes"] = c.freePort(ctx), c.freePort(ctx)
		}
	}
	for _, p := range c.all {
		reach := func(role string) string {
			return fmt.Sprint("localhost:", c.connect(ctx, p, c.ports[role], c.withRole(role)...))
		}
		switch own := at(slices.Index(c.withRole(p.role), p)%len(replicaIPs), c.ports[p.role]); p.role {
		case "nats":
			err = errors.Join(err, c.layNATS(ctx, p))
		case "redis":
			p.args = []string{"redis-server", "--bind", replicaIPs[0], "--port", strconv.Itoa(c.ports["redis"]), "--save", ""}
		case "function worker":
			p.args = []string{self, "functions", reach("gateway")}
		case "worker":
			p.probe, p.disk = own, disk(filepath.Join(c.dir, p.name))
			p.args = []string{"agentloop", "worker", "--listen", own, "--server", reach("gateway"), "--concurrency", strconv.Itoa(workerSlots)}
			p.env = append(p.env, "AGENTLOOP_WORK_DIR="+string(p.disk), "AGENTLOOP_SANDBOX_WRITABLE="+c.ledger(), "AGENTLOOP_SANDBOX_READABLE="+filepath.Dir(self))
		default:
			var urls []string
			for _, node := range c.withRole("nats") {
				urls = append(urls, "nats://"+at(0, c.connect(ctx, p, c.ports[node.name], node)))
			}
			p.probe, p.args = own, []string{
				"agentloop", "serve", p.role, "--no-auth", "--listen", own, "--lease", c.lease.String(), "--nats", strings.Join(urls, ","),
				"--redis", "redis://" + at(0, c.connect(ctx, p, c.ports["redis"], c.withRole("redis")...)),
				"--memory-addr", reach("memory"), "--dispatcher-addr", reach("dispatcher"),
			}
		}
	}
	return errors.Join(err, c.err)
}

func (c *cluster) add(role string, replicas int) {
	// Settings that are meant for another cluster must not reach this one.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OTEL_") || strings.HasPrefix(variable, "AGENTLOOP_") && !strings.HasPrefix(variable, "AGENTLOOP_SANDBOX=")
	})
	for i := range replicas {
		name := fmt.Sprint(strings.ReplaceAll(role, " ", "-"), "-", i)
		c.all = append(c.all, &process{
			name: name, role: role, dir: c.project(), log: filepath.Join(c.dir, name+".log"), fail: c.fail,
			env: append(slices.Clone(env), ledgerVariable+"="+c.ledger()),
		})
	}
}

// A node advertises a dead end, or its peers and clients would find their way round the links.
const natsConfig = `server_name: %s
listen: %s
jetstream {store_dir: %q, max_file_store: 1TB, sync_interval: always}
cluster {name: chaos, listen: %s, advertise: %q, no_advertise: true, routes: [%s]}
`

func (c *cluster) layNATS(ctx context.Context, node *process) error {
	var routes []string
	for _, peer := range c.withRole("nats") {
		if peer != node {
			routes = append(routes, "nats://"+at(0, c.connect(ctx, node, c.ports[peer.name+" routes"], peer)))
		}
	}
	file := filepath.Join(c.dir, node.name+".conf")
	node.args, node.disk = []string{"nats-server", "-c", file}, disk(filepath.Join(c.dir, node.name))
	return os.WriteFile(file, fmt.Appendf(nil, natsConfig, node.name, at(0, c.ports[node.name]), node.disk,
		at(0, c.ports[node.name+" routes"]), c.deadEnd(ctx), strings.Join(routes, ", ")), 0o600)
}
