package natstest

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Cluster starts servers that route to each other on loopback, and returns a
// connection to each once they have a leader.
func Cluster(tb testing.TB, size int) []jetstream.JetStream {
	tb.Helper()
	ports := freePorts(tb, size)
	var routes []*url.URL
	for _, port := range ports {
		routes = append(routes, &url.URL{Scheme: "nats", Host: fmt.Sprintf("127.0.0.1:%d", port)})
	}
	var servers []*server.Server
	for i, port := range ports {
		node, err := server.NewServer(&server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: tb.TempDir(),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port}, Routes: routes,
		})
		if err != nil {
			tb.Fatal(err)
		}
		node.Start()
		tb.Cleanup(func() {
			node.Shutdown()
			node.WaitForShutdown()
		})
		servers = append(servers, node)
	}
	formed := func(node *server.Server) bool { return len(node.JetStreamClusterPeers()) == size }
	behind := func(node *server.Server) bool { return !node.JetStreamIsCurrent() }
	for deadline := time.Now().Add(time.Minute); !slices.ContainsFunc(servers, formed) || slices.ContainsFunc(servers, behind); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("the NATS cluster did not form")
		}
	}
	var connections []jetstream.JetStream
	for _, node := range servers {
		conn, err := nats.Connect(node.ClientURL())
		if err != nil {
			tb.Fatal(err)
		}
		tb.Cleanup(conn.Close)
		js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(30*time.Second))
		if err != nil {
			tb.Fatal(err)
		}
		connections = append(connections, js)
	}
	return connections
}

func freePorts(tb testing.TB, n int) []int {
	tb.Helper()
	var ports []int
	for range n {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			tb.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
