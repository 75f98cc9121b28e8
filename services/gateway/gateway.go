// Package gateway is the service that clients call. It validates requests,
// turns them into inputs of the state machine, and answers queries from the log.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/overload"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/hold"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/listing"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/roster"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	parsedPipelines = 32
	// Parsing YAML takes a hundred times its size in memory.
	parsedAtOnce = 2
)

// Config is what a gateway needs.
type Config struct {
	Log    *eventlog.Log
	Blobs  *blob.Buckets
	Memory servicev1.MemoryServiceClient
	Limits settings.Limits
	// Tenants is nil where there is no authentication.
	Tenants *tenancy.Directory
	// Limiter is nil to count in this process.
	Limiter *limits.Limiter
	// PoolAlive reports whether a pool's workers may still come for its tasks.
	// It is nil on a server, whose pools outlive their workers.
	PoolAlive func(eventlog.Pool) bool
	// Redis holds the index of loops. Without it, lists read the log.
	Redis   redis.UniversalClient
	Roster  *roster.Roster
	Tracing *telemetry.Tracing

	// Only a server has these. Hooks is where its webhooks are served.
	Books     *books.Books
	Holds     *hold.Holds
	JetStream jetstream.JetStream
	Replicas  int
	Hooks     *http.ServeMux
}

// Register adds the gateway service to a server, and returns what it does besides, until ctx ends.
func Register(server grpc.ServiceRegistrar, config Config) func(ctx context.Context) error {
	// A folder's own engine has only that folder's commands to serve.
	if config.PoolAlive == nil && config.Limits.Calls > 0 {
		server = overload.NewGuard(server, config.Limits.Calls, config.Limits.Backlog)
	}
	front := newGateway(config)
	servicev1.RegisterGatewayServiceServer(server, front)
	servicev1.RegisterBackupServiceServer(server, backups{gateway: front.gateway})
	servicev1.RegisterCaseServiceServer(server, &caseFiles{memory: config.Memory, log: config.Log, index: front.index})
	duties := newDuties(front)
	duties.serveHooks(config.Hooks)
	servicev1.RegisterOperationsServiceServer(server, operations{gateway: front.gateway, triggers: duties.triggers})
	return duties.run
}

func newGateway(config Config) checked {
	config.Limiter = cmp.Or(config.Limiter, limits.New(nil))
	parsed, _ := lru.New[string, *pipeline.Pipeline](parsedPipelines) // it refuses only a size below one
	return checked{&gateway{
		Config: config, parsed: parsed, parsing: make(chan struct{}, parsedAtOnce), index: listing.New(config.Log, config.Redis),
	}}
}

type gateway struct {
	servicev1.UnimplementedGatewayServiceServer
	Config
	index  listing.Index
	parsed *lru.Cache[string, *pipeline.Pipeline]
	// parsing bounds what is done at once.
	parsing chan struct{}
	// fetching holds such a channel for each namespace.
	fetching sync.Map
}

type namespaced interface{ GetNamespace() string }

type aboutLoop interface {
	namespaced
	GetId() string
}

func namespaceOf(request namespaced) (string, error) {
	namespace := cmp.Or(request.GetNamespace(), tenancy.Default)
	if tenancy.CheckNamespace(namespace) != nil {
		return "", rpc.BadField("namespace", "%.70q is not usable; use up to 63 lower-case letters, digits and hyphens", namespace)
	}
	return namespace, nil
}

func refOf(request aboutLoop) (eventlog.Ref, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return eventlog.Ref{}, err
	}
	return eventlog.Ref{Namespace: namespace, ID: request.GetId()}, checkID(request.GetId())
}

func (g *gateway) load(ctx context.Context, request aboutLoop) (eventlog.Ref, *loop.State, error) {
	ref, err := refOf(request)
	if err != nil {
		return ref, nil, err
	}
	state, err := g.Log.Load(ctx, ref)
	return ref, state, named(ref, err)
}

func (g *gateway) update(ctx context.Context, request aboutLoop, input loop.Input) (*servicev1.Loop, error) {
	ref, err := refOf(request)
	if err != nil {
		return nil, err
	}
	state, err := g.Log.Update(ctx, ref, input)
	if err != nil {
		return nil, named(ref, err)
	}
	return g.view(ref, state), nil
}

type patient interface {
	aboutLoop
	GetWait() *durationpb.Duration
}

// settle makes an update, if there is an input, and waits as long as the request asks for the loop to end or need a person.
func (g *gateway) settle(ctx context.Context, request patient, input loop.Input) (*servicev1.Loop, error) {
	ref, err := refOf(request)
	if err != nil {
		return nil, err
	}
	state, err := g.Log.Await(ctx, ref, input, request.GetWait().AsDuration(), func(state *loop.State) bool { return state.Ended() || state.Escalation != nil })
	if err != nil {
		return nil, named(ref, err)
	}
	return g.view(ref, state), nil
}

// named says which loop an error is about.
func named(ref eventlog.Ref, err error) error {
	switch {
	case errors.Is(err, loop.ErrNotFound):
		return status.Errorf(codes.NotFound, "there is no loop %q; `agentloop list` shows the loops", ref.ID)
	case errors.Is(err, loop.ErrIDTaken):
		return status.Errorf(codes.AlreadyExists, "loop %q exists with another pipeline, goal or inputs; choose another --id", ref.ID)
	}
	return err
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}
