package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// startCluster runs three NATS nodes that sync every write, Redis, and each service as a process.
func startCluster(ctx context.Context, r *rig, gateway string) error {
	var clients, routes []string
	for range 3 {
		clients, routes = append(clients, freeAddress(ctx)), append(routes, freeAddress(ctx))
	}
	urls := func(addresses []string) string { return "nats://" + strings.Join(addresses, ",nats://") }
	for n := range clients {
		file := filepath.Join(r.dir, fmt.Sprintf("nats-%d.conf", n))
		config := fmt.Appendf(nil, "server_name: n%d\nlisten: %s\njetstream {store_dir: nats-%[1]d, sync_interval: always}\ncluster {name: bench, listen: %[3]s, routes: [%s]}\n",
			n, clients[n], routes[n], urls(routes))
		if err := os.WriteFile(file, config, 0o600); err != nil {
			return err
		}
		if err := r.start(r.command(ctx, nil, "nats-server", "-c", file)); err != nil {
			return err
		}
	}
	redis := freeAddress(ctx)
	if err := r.start(r.command(ctx, nil, "redis-server", "--bind", "127.0.0.1", "--port", portOf(redis), "--save", "")); err != nil {
		return err
	}
	addresses := map[string]string{"gateway": gateway}
	for _, name := range []string{"memory", "dispatcher", "planner", "verifier", "compressor"} {
		addresses[name] = freeAddress(ctx)
	}
	for name, address := range addresses {
		if err := r.start(r.command(ctx, nil, "agentloop", "serve", name, "--no-auth", "--listen", address, "--nats", urls(clients), "--redis", "redis://"+redis,
			"--memory-addr", addresses["memory"], "--dispatcher-addr", addresses["dispatcher"])); err != nil {
			return err
		}
	}
	return nil
}
