package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/server"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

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
	return daemonError(server.Worker{Config: config, Conn: a.engine.Conn, Server: a.remote.Server, Listen: options.listen}.Run(ctx))
}
