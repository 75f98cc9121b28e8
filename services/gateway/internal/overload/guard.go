package overload

import (
	"context"
	"math"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

const (
	// This many requests may go on arriving whatever the heap does, so that some always get through.
	places = 2
	// The heap may grow by this many backlogs, since a request in hand is copied several times.
	swell       = 4
	glanceEvery = 20 * time.Millisecond
)

// Guard registers services so that their unary calls are turned away under overload.
type Guard struct {
	server   grpc.ServiceRegistrar
	maxCalls int64
	calls    atomic.Int64
	backlog  *Backlog
	arriving chan struct{}
}

// NewGuard returns a Guard whose services share both limits.
func NewGuard(server grpc.ServiceRegistrar, calls int, backlog int64) *Guard {
	return &Guard{server: server, maxCalls: int64(calls), backlog: NewBacklog(backlog), arriving: make(chan struct{}, places)}
}

// RegisterService wraps the handlers, since an interceptor runs only once the request has been read.
func (g *Guard) RegisterService(desc *grpc.ServiceDesc, service any) {
	guarded := *desc
	guarded.Methods = slices.Clone(desc.Methods)
	for i, method := range desc.Methods {
		guarded.Methods[i].Handler = g.guard(method)
	}
	g.server.RegisterService(&guarded, service)
}

func (g *Guard) guard(method grpc.MethodDesc) grpc.MethodHandler {
	return func(service any, ctx context.Context, decode func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
		defer g.calls.Add(-1)
		// Cancelling is how a person lightens the load.
		if g.calls.Add(1) > g.maxCalls && method.MethodName != "Cancel" {
			return nil, refusal("%d calls in flight (limits.calls)", g.maxCalls)
		}
		claim := g.backlog.Claim()
		defer claim.Release()
		return method.Handler(service, ctx, func(request any) error {
			if err := g.receive(func() error { return decode(request) }); err != nil {
				return err
			}
			message, _ := request.(proto.Message)
			return claim.Grow(proto.Size(message))
		}, interceptor)
	}
}

// receive gives up on a request that is slow to arrive while the heap swells.
// gRPC does not tell a request's size until all of it is in memory.
func (g *Guard) receive(read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }() // It ends with the call.
	glance := time.NewTicker(glanceEvery)
	defer glance.Stop()
	for lowest := int64(math.MaxInt64); ; {
		select {
		case err := <-done:
			return err
		case <-glance.C:
		}
		select {
		case g.arriving <- struct{}{}:
			err := <-done
			<-g.arriving
			return err
		default:
		}
		heap := heapBytes()
		if lowest = min(lowest, heap); heap-lowest > swell*g.backlog.limit && len(done) == 0 {
			return g.backlog.refusal()
		}
	}
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
