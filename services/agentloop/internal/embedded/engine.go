// Package embedded runs the whole engine for one project folder, with nothing
// installed.
//
// The command that holds the store's lock hosts NATS and every service. Every
// command, that one too, reaches them over a private socket, and takes the lock
// when it finds nobody there.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/metrics"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	namespace = "default"
	// patience is how long a host may take to answer its first call.
	patience = 30 * time.Second
)

// Config says which folder's engine to reach.
type Config struct {
	// ProjectDir is absolute, with its links resolved.
	ProjectDir string
	Store      Store
	Settings   settings.Settings
	// Metrics count the loops while this command hosts the engine. They may be nil.
	Metrics *metrics.Metrics
	// Tracing, which may be nil, gets the spans of this command's worker, and while it is the host those of every loop.
	Tracing *telemetry.Tracing
	// Fail is called if the engine, or this command's worker, stops working.
	Fail func(error)
	// Warn, if set, tells the user that no sandbox works.
	Warn func(text string)
}

// Engine is one command's connection to the folder's services.
type Engine struct {
	Conn    *grpc.ClientConn
	Gateway servicev1.GatewayServiceClient
	Blobs   *blob.Store

	config Config
	socket string

	mu     sync.Mutex
	closed bool
	lock   *flock.Flock
	host   *host
}

// Open connects to the folder's engine, starting it if nobody has.
func Open(ctx context.Context, config Config) (*Engine, error) {
	if sandbox.Supervises(string(config.Store), os.Getpid()) {
		return nil, errors.New("an agent or a gate may not use the engine that runs it")
	}
	if err := config.Store.Create(); err != nil {
		return nil, err
	}
	socket, err := socketPath(config.Store)
	if err != nil {
		return nil, err
	}
	e := &Engine{config: config, socket: socket, lock: flock.New(config.Store.Path("engine.lock"))}
	if e.Conn, err = rpc.Dial(e.dial); err != nil {
		return nil, err
	}
	e.Gateway, e.Blobs = servicev1.NewGatewayServiceClient(e.Conn), rpc.Blobs(e.Conn, namespace)
	if err = e.hostIfFree(ctx); err == nil {
		err = e.await(ctx)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) await(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(e.Conn).Check(waiting, &grpc_health_v1.HealthCheckRequest{})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("another command holds %s but does not answer; if it is suspended, continue or end it", e.lock.Path())
	}
	return err
}

// dial is called by gRPC whenever the connection is down.
func (e *Engine) dial(ctx context.Context) (net.Conn, error) {
	if err := e.hostIfFree(ctx); err != nil {
		if ctx.Err() == nil {
			e.config.Fail(err)
		}
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", e.socket)
}

func (e *Engine) hostIfFree(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed || e.host != nil {
		return nil
	}
	if free, err := e.lock.TryLock(); err != nil || !free {
		return err
	}
	var err error
	if e.host, err = startHost(context.WithoutCancel(ctx), e.config, e.socket); err != nil {
		return errors.Join(fmt.Errorf("the store in %s cannot be opened: %w", e.config.Store, err), e.lock.Unlock())
	}
	return nil
}

// Close disconnects. If this command hosts the engine, another may take over.
func (e *Engine) Close() {
	_ = e.Conn.Close() // fails only when closed already
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.host != nil {
		e.host.stop()
		e.host = nil
	}
	_ = e.lock.Close() // the lock goes with the process anyway
}
