package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/server"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// serverPatience is for a server that is being started at the same time as its worker.
const serverPatience = 20 * time.Second

type workerOptions struct {
	pool, listen string
	concurrency  int
	drain        time.Duration
}

func (a *app) workerCommand() *cobra.Command {
	var options workerOptions
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run a pool's agents and gate commands for a server",
		Long: `Run a pool's agents and gate commands for a server.

On SIGTERM it takes nothing new, lets its tasks go on for --drain, and hands the
rest back. Every flag also reads from a variable: --pool from AGENTLOOP_POOL.`,
		Example: `  agentloop worker --server loops.example.com:7420 --token-file worker.token --namespace team-a --pool gpu`,
		Args:    arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := cmp.Or(readVariables(command.LocalFlags()), a.needServer("a worker takes its tasks"), a.project()); err != nil {
				return err
			}
			if command.Flags().Changed("concurrency") {
				a.settings.Concurrency = options.concurrency
			}
			return a.work(command.Context(), options)
		},
	}
	command.Flags().StringVar(&options.pool, "pool", tenancy.Default, "the `name` of the pool to join")
	command.Flags().IntVar(&options.concurrency, "concurrency", 16, "how many tasks to run at once")
	command.Flags().DurationVar(&options.drain, "drain", defaultDrain, "how long tasks may go on after SIGTERM")
	command.Flags().StringVar(&options.listen, "listen", "", "an `address` for /healthz, /readyz and /metrics")
	a.logLevelFlag(command.Flags())
	return command
}

func (a *app) work(ctx context.Context, options workerOptions) error {
	if err := wellformed.CheckPool(options.pool); err != nil {
		return fmt.Errorf("--pool: %w", err)
	}
	if a.settings.Concurrency < 1 {
		return errors.New("--concurrency must be at least 1")
	}
	if err := a.logAsDaemon([]string{a.remote.Token}, nil); err != nil {
		return err
	}
	if err := cmp.Or(sandbox.Conceal(), a.dialServer()); err != nil {
		return err
	}
	if token, err := filepath.Abs(a.remote.TokenFile); err == nil && a.remote.TokenFile != "" {
		a.settings.Sandbox.Hidden = append(a.settings.Sandbox.Hidden, token)
	}
	config, err := a.workerConfig()
	if err != nil {
		return err
	}
	config.Pool, config.Drain, config.Version = options.pool, options.drain, version()
	config.Warn = func(text string) { slog.WarnContext(ctx, text) }
	config.Tracing = telemetry.OpenTracing(ctx, config.Warn)
	a.onClose(config.Tracing.Close)
	joined, patience := func() {}, serverPatience
	if options.listen != "" {
		// Whoever probes it can see that it waits, and would take an exit for a crash.
		patience = math.MaxInt64
		if joined, err = a.serveProbes(ctx, options.listen); err != nil {
			return err
		}
	}
	member, err := a.join(ctx, config, patience)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	joined()
	slog.InfoContext(ctx, "working", "worker", member.Name(), "namespace", config.Namespace, "pool", config.Pool, "concurrency", config.Concurrency)
	defer context.AfterFunc(ctx, func() { slog.Info("draining", "for", options.drain) })()
	return member.Serve(ctx)
}

func (a *app) join(ctx context.Context, config worker.Config, patience time.Duration) (*worker.Worker, error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := remote.Greet(ctx, a.engine.Conn, a.remote.Server)
	if _, absent := errors.AsType[remote.AbsentError](err); absent {
		slog.WarnContext(ctx, "waiting for the server", "error", err)
	} else if err != nil {
		return nil, unreachable(err)
	}
	member, err := worker.Join(waiting, config)
	switch status.Code(err) {
	case codes.DeadlineExceeded:
		return nil, unreachable(cmp.Or(remote.Greet(ctx, a.engine.Conn, a.remote.Server), errors.New("the server answers, but no dispatcher does; see the server's log")))
	case codes.Unimplemented:
		return nil, unreachable(fmt.Errorf("%s has no dispatcher; name the dispatcher's address, or give the gateway --dispatcher-addr", a.remote.Server))
	default:
		return member, err
	}
}

// serveProbes reports a worker ready from joined on, while it is connected.
func (a *app) serveProbes(ctx context.Context, address string) (joined func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give another --listen", err)
	}
	own := server.OpenMetrics(ctx, true, "worker")
	a.onClose(own.Close)
	probes := server.ServeProbes(listener, own.Handler)
	own.ReportReady(probes.Ready)
	a.onClose(probes.Close)
	return func() {
		probes.ReadyWhen(func() error {
			if a.engine.Conn.GetState() == connectivity.TransientFailure {
				return errors.New("the server cannot be reached")
			}
			return nil
		})
		context.AfterFunc(ctx, probes.Stopping)
	}, nil
}
