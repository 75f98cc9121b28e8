// Package worker turns a Go function into a subagent. A pipeline names it as
// {worker: POOL}, and [Serve] does that pool's tasks:
//
//	err := worker.Serve(ctx, worker.Config{Server: "127.0.0.1:7420", Pool: "summarise"},
//		func(ctx context.Context, task *worker.Task) (worker.Result, error) {
//			return worker.Result{Files: map[string][]byte{"summary.md": summarise(task.Goal)}}, nil
//		})
//
// Leases, cancellation, reconnection and trace context are handled. [Join] is
// the level below, for a worker that reads the protocol's own messages.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

const defaultConcurrency = 16

// Config says where a worker works.
type Config struct {
	// Server is the HOST:PORT of a gateway or a dispatcher.
	Server string
	// Token has the role worker in Namespace.
	Token string
	// TLS may be nil: then a server on this machine is called in plain text, and
	// any other is checked against the system's authorities.
	TLS *tls.Config
	// Conn, if set, is used instead of those three.
	Conn grpc.ClientConnInterface

	// Namespace and Pool are "default" if empty.
	Namespace, Pool string
	// Concurrency is the most tasks that it does at once, and 16 if zero.
	Concurrency int
	// Drain is how long its tasks may go on once it is told to stop. The rest are
	// handed back. If it is negative they are stopped at once, and nothing is reported.
	Drain time.Duration
	// Version is shown by `agentloop workers`.
	Version string
}

// A Handler does one task. Its ctx ends when the task is no longer this worker's to do.
type Handler func(ctx context.Context, task *servicev1.Task) *servicev1.ReportRequest

// Member is a worker that has joined its pool.
type Member struct {
	config     Config
	name       string
	dispatcher servicev1.DispatcherServiceClient
	hangUp     func() error
	// heartbeat is how often it says that it is there.
	heartbeat time.Duration

	mu       sync.Mutex
	holding  map[string]bool
	draining bool
}

// Join announces a worker to its pool. It waits for the server until ctx ends.
func Join(ctx context.Context, config Config) (*Member, error) {
	host, _ := os.Hostname()
	m := &Member{name: text(host) + "-" + strings.ToLower(rand.Text()[:6]), holding: map[string]bool{}, hangUp: func() error { return nil }}
	if config.Conn == nil {
		conn, err := link.Dial(config.Server, config.Token, config.TLS)
		if err != nil {
			return nil, err
		}
		config.Conn, m.hangUp = conn, conn.Close
	}
	config.Concurrency = cmp.Or(max(0, config.Concurrency), defaultConcurrency)
	m.config, m.dispatcher = config, servicev1.NewDispatcherServiceClient(config.Conn)
	joined, err := m.announce(ctx)
	for link.Again(ctx, err) {
		joined, err = m.announce(ctx)
	}
	if err != nil {
		_ = m.hangUp()
		return nil, err
	}
	m.heartbeat = joined.GetLease().AsDuration() / 2
	return m, nil
}

// Name is how the worker appears in events and lists.
func (m *Member) Name() string { return m.name }

const (
	// handBackWait is how long stopped tasks have to be reported.
	handBackWait = 3 * time.Second
	leaveWait    = 2 * time.Second
	// announceWait ends a call that waits for a dispatcher to come, or to thaw.
	announceWait = 3 * time.Second
)

// Serve does tasks until ctx ends. Then it takes nothing new, drains and leaves
// the pool. It returns an error only if the server refuses it. Call it once.
func (m *Member) Serve(ctx context.Context, handle Handler) error {
	defer m.hangUp() //nolint:errcheck // it fails only if closed already
	reporting, quit := context.WithCancel(context.WithoutCancel(ctx))
	defer quit()
	working, handBack := context.WithCancelCause(reporting)
	defer handBack(nil)
	defer context.AfterFunc(ctx, func() {
		if m.config.Drain < 0 {
			quit()
			return
		}
		time.AfterFunc(m.config.Drain, func() { handBack(errStopping) })
		time.AfterFunc(m.config.Drain+handBackWait, quit)
	})()
	present, absent := context.WithCancel(reporting)
	var announcing sync.WaitGroup
	if m.config.Drain >= 0 {
		announcing.Go(func() { m.stayListed(present, ctx.Done()) })
	}
	err := m.run(ctx, working, reporting, handle)
	absent()
	announcing.Wait()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveWait)
	defer cancel()
	// A silent worker drops off the list anyway.
	_, _ = m.dispatcher.Leave(leaving, &servicev1.LeaveRequest{Namespace: m.config.Namespace, Pool: m.config.Pool, Worker: m.name})
	return err
}

func (m *Member) announce(ctx context.Context) (*servicev1.JoinResponse, error) {
	m.mu.Lock()
	self := &servicev1.Worker{
		Name: m.name, Version: m.config.Version, Concurrency: int32(m.config.Concurrency), Running: int32(len(m.holding)), Draining: m.draining,
	}
	m.mu.Unlock()
	return m.dispatcher.Join(ctx, &servicev1.JoinRequest{Namespace: m.config.Namespace, Pool: m.config.Pool, Worker: self})
}

func (m *Member) stayListed(ctx context.Context, draining <-chan struct{}) {
	for away := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-draining:
			m.mu.Lock()
			m.draining, draining = true, nil
			m.mu.Unlock()
		case <-time.After(m.heartbeat):
		}
		// Lease meets the same errors, but keeps quiet about a server that is away.
		call, cancel := context.WithTimeout(ctx, max(m.heartbeat, announceWait))
		_, err := m.announce(call)
		cancel()
		if code := status.Code(err); !away && (code == codes.Unavailable || code == codes.DeadlineExceeded) {
			away = true
			slog.WarnContext(ctx, "no dispatcher answers; this worker takes no task until one does", "error", err)
		} else if err == nil && away {
			away = false
			slog.InfoContext(ctx, "a dispatcher answers again")
		}
	}
}

// text makes any bytes fit a protobuf string.
func text(raw string) string {
	return strings.ToValidUTF8(raw, "\uFFFD")
}
