// Package worker is the service that does tasks: it builds a workspace, runs one
// agent or one gate's command in it, and uploads what came out. It runs
// untrusted code, so it speaks only gRPC and decides nothing.
package worker

import (
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	sdk "github.com/agentloop-dev/agentloop/pkg/worker"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
	"github.com/agentloop-dev/agentloop/services/worker/internal/task"
)

// Config is what a worker needs.
type Config struct {
	// Conn reaches the dispatcher and the artifacts.
	Conn            grpc.ClientConnInterface
	Namespace, Pool string
	Concurrency     int
	Version         string
	// Drain is how long its tasks may go on once it is told to stop. It is
	// negative for a command's own worker, whose tasks wait for `resume`.
	Drain time.Duration
	// WorkDir holds the workspaces. It lies outside ProjectDir.
	WorkDir, ProjectDir string
	// Owner marks the processes that it starts.
	Owner                  string
	MaxArtifact, MaxOutput int64
	// MaxDisk and MaxProcesses bound each command, unless they are zero.
	MaxDisk      int64
	MaxProcesses int
	// Sandbox hides WorkDir too.
	Sandbox settings.Sandbox
	// Hide, if set, returns further paths to hide from the task that is starting.
	Hide func() []string
	// Warn tells the user something once.
	Warn    func(text string)
	Tracing *telemetry.Tracing
}

// Worker is a member of a pool.
type Worker struct {
	*sdk.Member
	config Config
	runner task.Runner
}

// Join announces a worker to its pool.
func Join(ctx context.Context, config Config) (*Worker, error) {
	member, err := sdk.Join(ctx, sdk.Config{
		Conn: config.Conn, Namespace: config.Namespace, Pool: config.Pool, Concurrency: config.Concurrency, Drain: config.Drain, Version: config.Version,
	})
	return &Worker{Member: member, config: config, runner: newRunner(config, servicev1.NewDispatcherServiceClient(config.Conn))}, err
}

func newRunner(config Config, dispatcher servicev1.DispatcherServiceClient) task.Runner {
	config.Sandbox.Hidden = append([]string{config.WorkDir}, config.Sandbox.Hidden...)
	return task.Runner{
		Blobs: rpc.Blobs(config.Conn, config.Namespace), Workspaces: workspace.NewPool(config.WorkDir, config.ProjectDir),
		Dispatcher: dispatcher, ProjectDir: config.ProjectDir, Owner: config.Owner, MaxArtifact: config.MaxArtifact, MaxOutput: config.MaxOutput,
		Limits:  sandbox.Limits{Disk: config.MaxDisk, Processes: config.MaxProcesses},
		Tracing: config.Tracing, Sandbox: &task.Sandbox{Sandbox: config.Sandbox, Hide: config.Hide, Warn: config.Warn},
	}
}

// Serve does tasks until ctx ends, then drains and leaves.
func (w *Worker) Serve(ctx context.Context) error {
	return w.Member.Serve(ctx, func(ctx context.Context, leased *servicev1.Task) *servicev1.ReportRequest {
		began := time.Now()
		report := w.runner.Run(ctx, leased)
		w.logTask(ctx, leased, report, time.Since(began))
		return report
	})
}
