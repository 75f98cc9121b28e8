// Package redistest gives tests a real Redis. Without redis-server a test
// skips, and under CI it fails.
package redistest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
)

// Server is a redis-server on loopback that keeps nothing on disk.
type Server struct {
	// Addr is its HOST:PORT, and URL the same for redisconn.
	Addr, URL string

	tb      testing.TB
	args    []string
	dir     string
	process *exec.Cmd
}

// Client starts a server, and returns a client that closes with the test.
func Client(tb testing.TB) redis.UniversalClient {
	tb.Helper()
	return Open(tb, redisconn.Config{URL: Start(tb).URL})
}

// Open returns a client that closes with the test.
func Open(tb testing.TB, config redisconn.Config) redis.UniversalClient {
	tb.Helper()
	client, err := redisconn.Open(config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// Start starts a server that stops with the test. Settings are further lines of
// redis.conf, in which PORT stands for the server's port.
func Start(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	return start(tb, nil, settings)
}

func start(tb testing.TB, flags, settings []string) *Server {
	tb.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatal("CI must have redis-server")
		}
		tb.Skip("needs redis-server")
	}
	port, dir := FreePort(tb), tb.TempDir()
	lines := append([]string{"bind 127.0.0.1", "port PORT", `save ""`, "logfile log"}, settings...)
	file := filepath.Join(dir, "redis.conf")
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(strings.Join(lines, "\n"), "PORT", port)+"\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	addr := net.JoinHostPort("127.0.0.1", port)
	server := &Server{Addr: addr, URL: "redis://" + addr, tb: tb, args: append([]string{file}, flags...), dir: dir}
	tb.Cleanup(server.Stop)
	server.Restart()
	return server
}

// Stop kills the server, if it runs.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart brings the server back at the same address, empty.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	process := exec.CommandContext(s.tb.Context(), "redis-server", s.args...)
	process.Dir = s.dir
	if err := process.Start(); err != nil {
		s.tb.Fatal(err)
	}
	s.process = process
	Await(s.tb, "redis-server to listen", func() error {
		conn, err := new(net.Dialer).DialContext(s.tb.Context(), "tcp", s.Addr)
		if err != nil {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			return fmt.Errorf("%w\n%s", err, log)
		}
		return conn.Close()
	})
}

// Await calls check until it succeeds, for up to a minute.
func Await(tb testing.TB, what string, check func() error) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			tb.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

// FreePort returns a port of loopback on which nothing listens.
func FreePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
