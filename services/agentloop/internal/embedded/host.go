package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"sync"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/spans"
)

// MemoryDir is the project's folder of cases.
const MemoryDir = ".loop-memory"

// host is NATS and the services, running in this process.
type host struct {
	nats  *broker.Broker
	stops []func()
}

func (h *host) stop() {
	for _, stop := range slices.Backward(h.stops) {
		stop()
	}
}

func startHost(ctx context.Context, config Config, socket string) (_ *host, err error) {
	h := &host{}
	defer func() {
		if err != nil {
			h.stop()
		}
	}()
	nats, err := broker.Start(config.Store.Path("nats"))
	if err != nil {
		return nil, err
	}
	h.nats, h.stops = nats, append(h.stops, nats.Stop)
	server := rpc.NewServer()
	w := node.Wiring{
		Server: server, NATS: nats, Blobs: blob.NewBuckets(nats.JetStream, nats.Replicas), Settings: config.Settings, Tracing: config.Tracing,
		CaseDir: filepath.Join(config.ProjectDir, MemoryDir), CaseLock: config.Store.Path("cases.lock"), PoolAlive: config.Store.poolAlive,
	}
	h.stops = append(h.stops, server.Close)
	if w.Log, err = eventlog.Open(ctx, nats.JetStream, w.Blobs, nats.Replicas); err != nil {
		return nil, err
	}
	config.Metrics.Count(w.Log)
	stopSpans, err := spans.Start(ctx, spans.Config{Log: w.Log, Blobs: w.Blobs, Tracing: w.Tracing, Alone: true})
	if err != nil {
		return nil, err
	}
	h.stops = append(h.stops, stopSpans)
	// Most commands end before the compressor would get to it.
	w.Retention().Sweep(ctx)
	if w.LeaseKey, err = config.Store.leaseKey(); err != nil {
		return nil, err
	}
	listener, err := listen(ctx, socket, config.Store)
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", socket) })
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	w.Memory = servicev1.NewMemoryServiceClient(conn)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	start := func(name string, run node.Run) {
		running.Go(func() {
			if err := run(ctx); err != nil && ctx.Err() == nil {
				config.Fail(fmt.Errorf("the %s stopped: %w", name, err))
			}
		})
	}
	for name, run := range node.Wire(w, node.Names()) {
		start(name, run)
	}
	start("store", nats.Watch)
	start("server", func(context.Context) error { return server.Serve(listener) })
	h.stops = append(h.stops, func() {
		cancel()
		// Or a call that uses conn would pass its closing on to another command.
		server.Interrupt()
		_ = conn.Close() // fails only when closed already
		server.Close()
		running.Wait()
	})
	return h, nil
}
