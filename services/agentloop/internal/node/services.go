// Package node wires the services together. The embedded engine and `serve`
// differ only in what they hand it.
package node

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/compressor"
	"github.com/agentloop-dev/agentloop/services/dispatcher"
	"github.com/agentloop-dev/agentloop/services/gateway"
	"github.com/agentloop-dev/agentloop/services/internal/artifacts"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/hold"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/roster"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/memory"
	"github.com/agentloop-dev/agentloop/services/planner"
	"github.com/agentloop-dev/agentloop/services/verifier"
)

// Wiring is all that the services share: connections, and no state of a loop's.
type Wiring struct {
	Server   grpc.ServiceRegistrar
	NATS     *broker.Broker
	Log      *eventlog.Log
	Blobs    *blob.Buckets
	Memory   servicev1.MemoryServiceClient
	Settings settings.Settings
	LeaseKey []byte
	Tracing  *telemetry.Tracing

	// The embedded engine keeps cases in a folder, and gives each command a pool.
	CaseDir, CaseLock string
	PoolAlive         func(eventlog.Pool) bool

	// A server has these instead. Redis may be nil.
	Tenants *tenancy.Directory
	Roster  *roster.Roster
	Redis   redis.UniversalClient
	Books   *books.Books
	Holds   *hold.Holds
	Hooks   *http.ServeMux

	limiter *limits.Limiter
}

// Retention is the policy that the compressor holds to.
func (w Wiring) Retention() eventlog.Retention {
	return eventlog.Retention{Log: w.Log, Blobs: w.Blobs, Age: w.Settings.Retention, PoolAlive: w.PoolAlive}
}

// Run is what a service does besides answering calls, until ctx ends.
type Run = func(context.Context) error

// services wires each service: it registers what the service answers, and
// returns what it runs.
var services = map[string]func(w Wiring) Run{
	"gateway": func(w Wiring) Run {
		return gateway.Register(w.Server, gateway.Config{
			Log: w.Log, Blobs: w.Blobs, Memory: w.Memory, Limits: w.Settings.Limits, PoolAlive: w.PoolAlive, Roster: w.Roster,
			Tenants: w.Tenants, Limiter: w.limiter, Redis: w.Redis, Tracing: w.Tracing,
			Books: w.Books, Holds: w.Holds, JetStream: w.NATS.JetStream, Replicas: w.NATS.Replicas, Hooks: w.Hooks,
		})
	},
	"memory": func(w Wiring) Run {
		service := memory.New(memory.Config{
			Log: w.Log, Blobs: w.Blobs, Dir: w.CaseDir, LockFile: w.CaseLock, JetStream: w.NATS.JetStream, Replicas: w.NATS.Replicas,
			MaxCaseBytes: w.Settings.Limits.Case, PerType: w.Settings.CasesPerStage, Budget: w.Settings.CaseBudget,
			Embeddings: w.Settings.Embeddings, Tracing: w.Tracing,
		})
		servicev1.RegisterMemoryServiceServer(w.Server, service)
		return service.Run
	},
	"planner": func(w Wiring) Run {
		return func(ctx context.Context) error {
			return planner.Run(ctx, planner.Config{Log: w.Log, Blobs: w.Blobs, Memory: w.Memory})
		}
	},
	"dispatcher": func(w Wiring) Run {
		service := dispatcher.New(dispatcher.Config{
			Log: w.Log, Blobs: w.Blobs, Lease: w.Settings.Lease, Key: w.LeaseKey, PoolAlive: w.PoolAlive, Roster: w.Roster,
			Tenants: w.Tenants, Limiter: w.limiter, Holds: w.Holds,
		})
		servicev1.RegisterDispatcherServiceServer(w.Server, service)
		return service.Run
	},
	"verifier": func(w Wiring) Run {
		return func(ctx context.Context) error { return verifier.Run(ctx, verifier.Config{Log: w.Log, Blobs: w.Blobs}) }
	},
	"compressor": func(w Wiring) Run {
		return func(ctx context.Context) error {
			var sweeping sync.WaitGroup
			defer sweeping.Wait()
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			sweeping.Go(func() { w.Retention().Run(ctx) })
			return compressor.Run(ctx, compressor.Config{Log: w.Log, Blobs: w.Blobs, Memory: w.Memory})
		}
	},
}

// Names returns those of all the services.
func Names() []string {
	return slices.Sorted(maps.Keys(services))
}

// Wire registers the named services, and returns what each runs.
func Wire(w Wiring, names []string) map[string]Run {
	runs := map[string]Run{}
	w.limiter = limits.New(w.Redis)
	w.Blobs.Expire(w.Settings.Retention)
	for _, name := range names {
		runs[name] = services[name](w)
	}
	if runs["gateway"] != nil || runs["dispatcher"] != nil {
		artifacts.Register(w.Server, w.Blobs, w.Settings.Limits.Artifact)
	}
	if w.Books != nil {
		runs["record of usage"] = w.Books.Run
	}
	return runs
}
