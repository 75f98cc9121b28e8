package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// serverPatience is for a server that is being started at the same time as its worker.
const serverPatience = 20 * time.Second

// Worker is a worker in a process of its own.
type Worker struct {
	Config worker.Config
	// Conn is to the address Server.
	Conn   *grpc.ClientConn
	Server string
	// Listen is the address for probes and metrics, if any.
	Listen string
}

// Run does tasks until ctx ends, and then drains. A server that it cannot reach is a FailedError.
func (w Worker) Run(ctx context.Context) error {
	w.Config.Warn = func(text string) { slog.WarnContext(ctx, text) }
	w.Config.Tracing = telemetry.OpenTracing(ctx, w.Config.Warn)
	defer w.Config.Tracing.Close()

	joined, patience := func() {}, serverPatience
	if w.Listen != "" {
		// Whoever probes it can see that it waits, and would take an exit for a crash.
		patience = math.MaxInt64
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", w.Listen)
		if err != nil {
			return fmt.Errorf("%w; give another --listen", err)
		}
		own := openMetrics(ctx, true, "worker")
		defer own.Close()
		probes := serveProbes(listener, own.Handler)
		defer probes.Close()
		own.ReportReady(probes.Ready)
		joined = func() {
			probes.ReadyWhen(w.connected)
			context.AfterFunc(ctx, probes.Stopping)
		}
	}
	member, err := w.join(ctx, patience)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	joined()
	slog.InfoContext(ctx, "working", "worker", member.Name(), "namespace", w.Config.Namespace, "pool", w.Config.Pool, "concurrency", w.Config.Concurrency)
	defer context.AfterFunc(ctx, func() { slog.Info("draining", "for", w.Config.Drain) })()
	return member.Serve(ctx)
}

func (w Worker) connected() error {
	if w.Conn.GetState() == connectivity.TransientFailure {
		return errors.New("the server cannot be reached")
	}
	return nil
}

func (w Worker) join(ctx context.Context, patience time.Duration) (*worker.Worker, error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := remote.Greet(ctx, w.Conn, w.Server)
	if _, absent := errors.AsType[remote.AbsentError](err); absent {
		slog.WarnContext(ctx, "waiting for the server", "error", err)
	} else if err != nil {
		return nil, FailedError{err}
	}
	member, err := worker.Join(waiting, w.Config)
	switch status.Code(err) {
	case codes.DeadlineExceeded:
		return nil, FailedError{cmp.Or(remote.Greet(ctx, w.Conn, w.Server), errors.New("the server answers, but no dispatcher does; see the server's log"))}
	case codes.Unimplemented:
		return nil, FailedError{fmt.Errorf("%s has no dispatcher; name the dispatcher's address, or give the gateway --dispatcher-addr", w.Server)}
	default:
		return member, err
	}
}
