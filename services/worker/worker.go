// Package worker is the service that does tasks: it builds a workspace, runs one
// agent or one gate's command in it, and uploads what came out. It runs
// untrusted code, so it speaks only gRPC and decides nothing.
package worker

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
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
	// WorkDir holds the workspaces. It lies outside ProjectDir.
	WorkDir, ProjectDir string
	// Owner marks the processes that it starts.
	Owner                  string
	MaxArtifact, MaxOutput int64
	// Sandbox hides WorkDir too.
	Sandbox settings.Sandbox
	// Warn tells the user something once.
	Warn func(text string)
}

// Worker is a member of a pool.
type Worker struct {
	config     Config
	name       string
	dispatcher servicev1.DispatcherServiceClient
	runner     task.Runner

	mu      sync.Mutex
	holding map[string]bool
}

// Join opens the worker's pool. Tasks readied before that never reach it.
func Join(ctx context.Context, config Config) (*Worker, error) {
	dispatcher := servicev1.NewDispatcherServiceClient(config.Conn)
	w := &Worker{config: config, name: rand.Text(), dispatcher: dispatcher, holding: map[string]bool{}, runner: newRunner(config, dispatcher)}
	_, err := w.dispatcher.Join(ctx, &servicev1.JoinRequest{Namespace: config.Namespace, Pool: config.Pool})
	return w, err
}

func newRunner(config Config, dispatcher servicev1.DispatcherServiceClient) task.Runner {
	config.Sandbox.Hidden = append([]string{config.WorkDir}, config.Sandbox.Hidden...)
	return task.Runner{
		Blobs: rpc.Blobs(config.Conn, config.Namespace), Workspaces: workspace.NewPool(config.WorkDir, config.ProjectDir),
		Dispatcher: dispatcher, ProjectDir: config.ProjectDir, Owner: config.Owner, MaxArtifact: config.MaxArtifact, MaxOutput: config.MaxOutput,
		Sandbox: &task.Sandbox{Sandbox: config.Sandbox, Warn: config.Warn},
	}
}

// Leave closes the worker's pool.
func (w *Worker) Leave(ctx context.Context) error {
	_, err := w.dispatcher.Leave(ctx, &servicev1.LeaveRequest{Namespace: w.config.Namespace, Pool: w.config.Pool})
	return err
}

// Run does tasks until ctx ends, then stops those in hand without reporting them.
func (w *Worker) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	slots := make(chan struct{}, w.config.Concurrency)
	for {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		leased, err := w.lease(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && !rpc.Again(ctx, err) {
			return err
		}
		if leased == nil {
			<-slots
			continue
		}
		w.hold(leased.GetId(), true)
		running.Go(func() {
			w.do(telemetry.WithTraceparent(ctx, leased.GetTraceparent()), leased)
			w.hold(leased.GetId(), false)
			<-slots
		})
	}
}

func (w *Worker) lease(ctx context.Context) (*servicev1.Task, error) {
	w.mu.Lock()
	holding := slices.Collect(maps.Keys(w.holding))
	w.mu.Unlock()
	response, err := w.dispatcher.Lease(ctx, &servicev1.LeaseRequest{
		Namespace: w.config.Namespace, Pool: w.config.Pool, Worker: w.name, Holding: holding,
	})
	return response.GetTask(), err
}

func (w *Worker) hold(id string, held bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if held {
		w.holding[id] = true
	} else {
		delete(w.holding, id)
	}
}

// firstRenewal spares a quick task any renewal, yet lets a cancel stop a slow one at once.
const firstRenewal = 25 * time.Millisecond

func (w *Worker) do(ctx context.Context, leased *servicev1.Task) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	granted := time.Now()
	defer time.AfterFunc(firstRenewal, func() {
		w.keepLease(ctx, leased, granted)
		stop()
	}).Stop()

	report := w.runner.Run(ctx, leased)
	report.Token = leased.GetToken()
	for ctx.Err() == nil {
		// If the report is lost, the lease runs out and the task comes again.
		if _, err := w.dispatcher.Report(ctx, report); !rpc.Again(ctx, err) {
			return
		}
	}
}

// keepLease returns when the task is no longer this worker's to do: it was
// withdrawn, or no renewal came in time and another worker may have it.
func (w *Worker) keepLease(ctx context.Context, leased *servicev1.Task, renewed time.Time) {
	for {
		asked := time.Now()
		inTime, cancel := context.WithDeadline(ctx, renewed.Add(leased.GetLease().AsDuration()))
		response, err := w.dispatcher.Renew(inTime, &servicev1.RenewRequest{Token: leased.GetToken()})
		if err != nil {
			select {
			case <-inTime.Done():
			case <-time.After(firstRenewal):
			}
		}
		expired := err != nil && inTime.Err() != nil
		cancel()
		if expired || response.GetWithdrawn() {
			return
		}
		if err == nil {
			renewed = asked
		}
	}
}
