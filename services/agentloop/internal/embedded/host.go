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
	"github.com/agentloop-dev/agentloop/services/compressor"
	"github.com/agentloop-dev/agentloop/services/dispatcher"
	"github.com/agentloop-dev/agentloop/services/gateway"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/memory"
	"github.com/agentloop-dev/agentloop/services/planner"
	"github.com/agentloop-dev/agentloop/services/verifier"
)

// MemoryDir is the project's folder of cases.
const MemoryDir = ".loop-memory"

// wiring is all that the services share: connections, and no state of a loop's.
type wiring struct {
	Config
	server   *rpc.Server
	log      *eventlog.Log
	blobs    *blob.Buckets
	memory   servicev1.MemoryServiceClient
	leaseKey []byte
}

type runFunc = func(context.Context) error

// services wires each service: it registers what the service answers, and
// returns what it runs.
var services = map[string]func(w wiring) runFunc{
	"gateway": func(w wiring) runFunc {
		gateway.Register(w.server, gateway.Config{Log: w.log, Blobs: w.blobs, Memory: w.memory, Limits: w.Settings.Limits, PoolAlive: w.Store.poolAlive})
		return func(context.Context) error { return nil }
	},
	"memory": func(w wiring) runFunc {
		service := memory.New(memory.Config{
			Log: w.log, Blobs: w.blobs, Dir: filepath.Join(w.ProjectDir, MemoryDir), LockFile: w.Store.Path("cases.lock"),
			MaxCaseBytes: w.Settings.Limits.Case, PerType: w.Settings.CasesPerStage, Budget: w.Settings.CaseBudget,
		})
		servicev1.RegisterMemoryServiceServer(w.server, service)
		return service.Run
	},
	"planner": func(w wiring) runFunc {
		return func(ctx context.Context) error {
			return planner.Run(ctx, planner.Config{Log: w.log, Blobs: w.blobs, Memory: w.memory})
		}
	},
	"dispatcher": func(w wiring) runFunc {
		service := dispatcher.New(dispatcher.Config{Log: w.log, Lease: w.Settings.Lease, Key: w.leaseKey, PoolAlive: w.Store.poolAlive})
		servicev1.RegisterDispatcherServiceServer(w.server, service)
		return service.Run
	},
	"verifier": func(w wiring) runFunc {
		return func(ctx context.Context) error { return verifier.Run(ctx, verifier.Config{Log: w.log, Blobs: w.blobs}) }
	},
	"compressor": func(w wiring) runFunc {
		return func(ctx context.Context) error {
			return compressor.Run(ctx, compressor.Config{Log: w.log, Blobs: w.blobs, Memory: w.memory})
		}
	},
}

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
	w := wiring{Config: config, server: rpc.NewServer(), blobs: blob.NewBuckets(nats.JetStream)}
	h.stops = append(h.stops, w.server.Close)
	if w.log, err = eventlog.Open(ctx, nats.JetStream, w.blobs); err != nil {
		return nil, err
	}
	if w.leaseKey, err = config.Store.leaseKey(); err != nil {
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
	w.memory = servicev1.NewMemoryServiceClient(conn)
	grpc_health_v1.RegisterHealthServer(w.server, health.NewServer())

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	start := func(name string, run runFunc) {
		running.Go(func() {
			if err := run(ctx); err != nil && ctx.Err() == nil {
				config.Fail(fmt.Errorf("the %s stopped: %w", name, err))
			}
		})
	}
	for name, wire := range services {
		start(name, wire(w))
	}
	start("server", func(context.Context) error { return w.server.Serve(listener) })
	h.stops = append(h.stops, func() {
		cancel()
		_ = conn.Close() // fails only when closed already
		w.server.Close()
		running.Wait()
	})
	return h, nil
}
