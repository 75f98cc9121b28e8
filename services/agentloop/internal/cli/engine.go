package cli

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/metrics"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// engine is the services, whether at a server or embedded.
type engine struct {
	Conn    *grpc.ClientConn
	Gateway servicev1.GatewayServiceClient
	Blobs   *blob.Store
	// local is nil with a server.
	local *embedded.Engine
}

func (a *app) onServer() bool { return a.remote.Server != "" }

// needServer refuses a command that makes no sense with the embedded engine.
func (a *app) needServer(who string) error {
	if !a.onServer() {
		return fmt.Errorf("%s at a server; give --server HOST:PORT, or set AGENTLOOP_SERVER", who)
	}
	return nil
}

// connect reaches the engine for a command that writes to the folder's store.
func (a *app) connect(ctx context.Context) error {
	if a.onServer() {
		if err := a.connectToServer(ctx); err != nil {
			return err
		}
		return a.store.Create()
	}
	if a.remote.Namespace != tenancy.Default {
		return a.needServer(fmt.Sprintf("the namespace %.70q would be", a.remote.Namespace))
	}
	// They are sent after the engine has closed, so that no other command waits for a collector.
	counts := metrics.Open(ctx, metrics.Config{Warn: a.display.Warn})
	a.onClose(counts.Close)
	tracing := telemetry.OpenTracing(ctx, a.display.Warn)
	a.onClose(tracing.Close)
	local, err := embedded.Open(ctx, embedded.Config{
		ProjectDir: a.dir, Store: a.store, Settings: a.settings, Metrics: counts, Tracing: tracing, Fail: a.fail, Warn: a.display.Warn,
	})
	if err != nil {
		return unreachable(err)
	}
	a.engine = &engine{Conn: local.Conn, Gateway: local.Gateway, Blobs: local.Blobs, local: local}
	a.onClose(local.Close)
	return nil
}

// connectToRead leaves no store in a folder that has none: an empty one
// elsewhere gives the same answers.
func (a *app) connectToRead(ctx context.Context) error {
	if err := a.project(); err != nil {
		return err
	}
	if a.onServer() {
		return a.connectToServer(ctx)
	}
	if !a.store.Used() {
		scratch, err := os.MkdirTemp("", "agentloop-store-")
		if err != nil {
			return unreachable(err)
		}
		a.store = embedded.Store(scratch)
		a.onClose(func() { _ = os.RemoveAll(scratch) })
	}
	return a.connect(ctx)
}

func (a *app) dialServer() error {
	conn, err := remote.Dial(a.remote)
	if err != nil {
		return err
	}
	a.engine = &engine{Conn: conn, Gateway: servicev1.NewGatewayServiceClient(conn), Blobs: rpc.Blobs(conn, a.remote.Namespace)}
	a.onClose(func() { _ = conn.Close() })
	return nil
}

func (a *app) connectToServer(ctx context.Context) error {
	if a.engine != nil {
		return nil
	}
	if err := a.dialServer(); err != nil {
		return err
	}
	if err := remote.Greet(ctx, a.engine.Conn, a.remote.Server); err != nil {
		return unreachable(err)
	}
	go func() {
		if remote.AwaitLoss(ctx, a.engine.Conn) {
			a.fail(fmt.Errorf("the server %s no longer answers; what it had accepted is kept", a.remote.Server))
		}
	}()
	return nil
}

func (a *app) workerConfig() (worker.Config, error) {
	return node.Worker{
		Conn: a.engine.Conn, Namespace: a.remote.Namespace, ProjectDir: a.dir, Store: string(a.store), Settings: a.settings, Warn: a.display.Warn,
	}.Config()
}

// alone returns a worker on this machine, for tasks outside any running loop.
func (a *app) alone() (*worker.Alone, error) {
	config, err := a.workerConfig()
	if err != nil {
		return nil, unreachable(err)
	}
	return worker.NewAlone(config), nil
}

// connectToAdd reaches the engine, and returns the size of the largest case that it takes.
func (a *app) connectToAdd(ctx context.Context, dryRun bool) (int64, error) {
	// The lock under which cases are numbered lies in the folder's own store.
	if !dryRun && !a.onServer() {
		return a.settings.Limits.Case, a.connect(ctx)
	}
	if err := a.connectToRead(ctx); err != nil || !a.onServer() {
		return a.settings.Limits.Case, err
	}
	page, err := a.cases().ListCaseFiles(ctx, &servicev1.ListCaseFilesRequest{PageSize: 1})
	return page.GetMaxCaseBytes(), err
}

// connectToWrite is for a command that changes cases. With a server it leaves the folder alone.
func (a *app) connectToWrite(ctx context.Context) error {
	if err := a.project(); err != nil {
		return err
	}
	if a.onServer() {
		return a.connectToServer(ctx)
	}
	return a.connect(ctx)
}

// connectToSearch makes the folder's store if there are embeddings to keep in it, and it can be made.
func (a *app) connectToSearch(ctx context.Context) error {
	if err := a.project(); err != nil {
		return err
	}
	if !a.onServer() && a.settings.Embeddings.Model != "" && a.store.Create() == nil {
		return a.connect(ctx)
	}
	return a.connectToRead(ctx)
}

func (a *app) cases() servicev1.CaseServiceClient {
	return servicev1.NewCaseServiceClient(a.engine.Conn)
}

func (a *app) operations(ctx context.Context) (servicev1.OperationsServiceClient, error) {
	if err := a.connectToRead(ctx); err != nil {
		return nil, err
	}
	return servicev1.NewOperationsServiceClient(a.engine.Conn), nil
}
