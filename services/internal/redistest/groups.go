package redistest

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Cluster starts three masters that share the slots, and returns their URL.
func Cluster(tb testing.TB) string {
	tb.Helper()
	const masters, slots = 3, 16384
	var addrs []string
	var nodes []*redis.Client
	for i := range masters {
		bus := FreePort(tb)
		server := Start(tb, "cluster-enabled yes", "cluster-port "+bus)
		node := redis.NewClient(&redis.Options{Addr: server.Addr})
		defer node.Close()
		if err := node.ClusterAddSlotsRange(tb.Context(), i*slots/masters, (i+1)*slots/masters-1).Err(); err != nil {
			tb.Fatal(err)
		}
		host, port, _ := net.SplitHostPort(server.Addr)
		for _, earlier := range nodes {
			if err := earlier.Do(tb.Context(), "cluster", "meet", host, port, bus).Err(); err != nil {
				tb.Fatal(err)
			}
		}
		addrs, nodes = append(addrs, server.Addr), append(nodes, node)
	}
	for _, node := range nodes {
		Await(tb, "the Redis Cluster to form", func() error { return holds(node.ClusterInfo(tb.Context()), "cluster_state:ok") })
	}
	return "redis+cluster://" + strings.Join(addrs, ",")
}

// Sentinel starts a Sentinel that watches a master under the name "main", and
// fails over by itself half a second after the master stops.
func Sentinel(tb testing.TB, master *Server, settings ...string) *Server {
	tb.Helper()
	watch := []string{
		"sentinel monitor main " + strings.Replace(master.Addr, ":", " ", 1) + " 1",
		"sentinel down-after-milliseconds main 500", "sentinel failover-timeout main 2000",
	}
	sentinel := start(tb, []string{"--sentinel"}, append(watch, settings...))
	sentinel.URL = "redis+sentinel://" + sentinel.Addr + "/main"
	return sentinel
}

func holds(info *redis.StringCmd, want string) error {
	if info.Err() == nil && !strings.Contains(info.Val(), want) {
		return fmt.Errorf("no %s in:\n%s", want, info.Val())
	}
	return info.Err()
}
