// Package worker is the service that does tasks: it builds a workspace, runs one
// agent or one gate's command in it, and uploads what came out. It runs
// untrusted code, so it speaks only gRPC and decides nothing.
package worker

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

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
	Version         string
	// Drain is how long its tasks may go on once it is told to stop.
	Drain time.Duration
	// WorkDir holds the workspaces. It lies outside ProjectDir.
	WorkDir, ProjectDir string
	// Owner marks the processes that it starts.
	Owner                  string
	MaxArtifact, MaxOutput int64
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
	config     Config
	name       string
	dispatcher servicev1.DispatcherServiceClient
	runner     task.Runner
	// heartbeat is how often it says that it is there.
	heartbeat time.Duration
	daemon    bool

	mu       sync.Mutex
	holding  map[string]bool
	draining bool
}

// Join announces a worker to its pool.
func Join(ctx context.Context, config Config) (*Worker, error) {
	dispatcher := servicev1.NewDispatcherServiceClient(config.Conn)
	host, _ := os.Hostname()
	name := rpc.Text(host) + "-" + strings.ToLower(rand.Text()[:6])
	w := &Worker{config: config, name: name, dispatcher: dispatcher, holding: map[string]bool{}, runner: newRunner(config, dispatcher)}
	joined, err := w.announce(ctx)
	w.heartbeat = joined.GetLease().AsDuration() / 2
	return w, err
}

// Name is how the worker appears in events and lists.
func (w *Worker) Name() string { return w.name }

func (w *Worker) announce(ctx context.Context) (*servicev1.JoinResponse, error) {
	w.mu.Lock()
	self := &servicev1.Worker{
		Name: w.name, Version: w.config.Version, Concurrency: int32(w.config.Concurrency), Running: int32(len(w.holding)), Draining: w.draining,
	}
	w.mu.Unlock()
	return w.dispatcher.Join(ctx, &servicev1.JoinRequest{Namespace: w.config.Namespace, Pool: w.config.Pool, Worker: self})
}

func newRunner(config Config, dispatcher servicev1.DispatcherServiceClient) task.Runner {
	config.Sandbox.Hidden = append([]string{config.WorkDir}, config.Sandbox.Hidden...)
	return task.Runner{
		Blobs: rpc.Blobs(config.Conn, config.Namespace), Workspaces: workspace.NewPool(config.WorkDir, config.ProjectDir),
		Dispatcher: dispatcher, ProjectDir: config.ProjectDir, Owner: config.Owner, MaxArtifact: config.MaxArtifact, MaxOutput: config.MaxOutput,
		Tracing: config.Tracing, Sandbox: &task.Sandbox{Sandbox: config.Sandbox, Hide: config.Hide, Warn: config.Warn},
	}
}

// Leave says that the worker has stopped.
func (w *Worker) Leave(ctx context.Context) error {
	_, err := w.dispatcher.Leave(ctx, &servicev1.LeaveRequest{Namespace: w.config.Namespace, Pool: w.config.Pool, Worker: w.name})
	return err
}

// Run does tasks until ctx ends, then stops those in hand without reporting them.
func (w *Worker) Run(ctx context.Context) error {
	return w.run(ctx, ctx, ctx)
}

// handBackWait is how long stopped tasks have to be reported.
const handBackWait = 3 * time.Second

// Serve does tasks until ctx ends. Then it takes nothing new, gives those in hand
// the time to drain, hands back the rest and leaves.
func (w *Worker) Serve(ctx context.Context) error {
	w.daemon = true
	reporting, quit := context.WithCancel(context.WithoutCancel(ctx))
	defer quit()
	working, handBack := context.WithCancelCause(reporting)
	defer handBack(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(w.config.Drain, func() { handBack(errStopping) })
		time.AfterFunc(w.config.Drain+handBackWait, quit)
	})()
	present, absent := context.WithCancel(reporting)
	var announcing sync.WaitGroup
	announcing.Go(func() { w.stayListed(present, ctx.Done()) })
	err := w.run(ctx, working, reporting)
	absent()
	announcing.Wait()
	leaving, cancel := context.WithTimeout(reporting, time.Second)
	defer cancel()
	_ = w.Leave(leaving) // a silent worker drops off the list anyway
	return err
}

func (w *Worker) stayListed(ctx context.Context, draining <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-draining:
			w.mu.Lock()
			w.draining, draining = true, nil
			w.mu.Unlock()
		case <-time.After(w.heartbeat):
		}
		_, _ = w.announce(ctx) // Lease meets the same errors
	}
}

// run leases tasks while taking lasts, does them while working lasts, and
// speaks of them while reporting lasts.
func (w *Worker) run(taking, working, reporting context.Context) error {
	working, stop := context.WithCancelCause(working)
	defer stop(nil)
	var running sync.WaitGroup
	defer running.Wait()
	// The call in flight is left to answer, or a task that it was just given would be lost for a lease.
	leasing, stopLeasing := context.WithCancel(reporting)
	defer stopLeasing()
	defer context.AfterFunc(taking, func() { time.AfterFunc(handBackWait, stopLeasing) })()
	slots := make(chan struct{}, w.config.Concurrency)
	for taking.Err() == nil {
		select {
		case slots <- struct{}{}:
		case <-taking.Done():
			return nil
		}
		leased, err := w.lease(leasing)
		switch {
		case leased != nil && taking.Err() != nil:
			w.report(reporting, leased, handedBack(nil))
		case leased != nil:
			w.hold(leased.GetId(), true)
			running.Go(func() {
				w.do(working, telemetry.WithTraceparent(reporting, leased.GetTraceparent()), leased)
				w.hold(leased.GetId(), false)
				<-slots
			})
		case refused(err):
			stop(errStopping)
			return err
		default:
			if <-slots; err != nil {
				w.pause(taking, err)
			}
		}
	}
	return nil
}

// refused reports whether asking again is of no use.
func refused(err error) bool {
	return slices.Contains([]codes.Code{codes.Unauthenticated, codes.PermissionDenied, codes.NotFound, codes.InvalidArgument, codes.Unimplemented}, status.Code(err))
}

func (w *Worker) pause(ctx context.Context, cause error) {
	if ctx.Err() != nil || rpc.Again(ctx, cause) {
		return
	}
	slog.WarnContext(ctx, "no task could be leased", "error", cause)
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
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
