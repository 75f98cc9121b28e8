package server

import (
	"context"
	"errors"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// doors are the two ways into a process's services: a guarded one for all who
// come by the port, and one in memory for the process's own services and workers.
type doors struct {
	guarded, private *rpc.Server
	health           *health.Server
	// inner needs no token. outer is checked as any caller is.
	inner, outer         *grpc.ClientConn
	innerPipe, outerPipe *bufconn.Listener
}

func (s *server) openDoors() (*doors, error) {
	const pipeSize = 256 << 10
	unary, stream := access.Interceptors(s.tenants)
	d := &doors{
		guarded: rpc.NewServer(append(rpc.OnNetwork(), access.AtTheDoor(s.tenants), grpc.ChainUnaryInterceptor(unary), grpc.ChainStreamInterceptor(stream))...),
		private: rpc.NewServer(), health: health.NewServer(), innerPipe: bufconn.Listen(pipeSize), outerPipe: bufconn.Listen(pipeSize),
	}
	grpc_health_v1.RegisterHealthServer(d.guarded, d.health)
	reflection.Register(d.guarded)
	var innerErr, outerErr error
	d.inner, innerErr = rpc.Dial(d.innerPipe.DialContext)
	d.outer, outerErr = rpc.Dial(d.outerPipe.DialContext)
	return d, errors.Join(innerErr, outerErr)
}

func (d *doors) RegisterService(desc *grpc.ServiceDesc, service any) {
	d.guarded.RegisterService(desc, service)
	d.private.RegisterService(desc, service)
}

//nolint:errcheck // these listeners fail only when they are closed
func (d *doors) serve(port net.Listener) {
	go d.guarded.Serve(port)
	go d.guarded.Serve(d.outerPipe)
	go d.private.Serve(d.innerPipe)
}

func (d *doors) close() {
	d.guarded.Close()
	d.private.Close()
	_, _ = d.inner.Close(), d.outer.Close() // they fail only when closed already
}

// reportHealth keeps gRPC's health service saying what /readyz says.
func (d *doors) reportHealth(ctx context.Context, ready func() error) error {
	defer d.health.Shutdown()
	for {
		status := grpc_health_v1.HealthCheckResponse_SERVING
		if ready() != nil {
			status = grpc_health_v1.HealthCheckResponse_NOT_SERVING
		}
		d.health.SetServingStatus("", status)
		for name := range d.guarded.GetServiceInfo() {
			d.health.SetServingStatus(name, status)
		}
		if !sleep.For(ctx, 500*time.Millisecond) {
			return nil
		}
	}
}
