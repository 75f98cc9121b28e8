package rpc_test

import (
	"context"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

type failing struct {
	grpc_health_v1.UnimplementedHealthServer
}

func (failing) Check(context.Context, *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	return nil, loop.ErrNotFound
}

func TestAStoppingServerSendsItsCallersElsewhere(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer()
	grpc_health_v1.RegisterHealthServer(server, failing{})
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	for _, want := range []codes.Code{codes.NotFound, codes.Unavailable} {
		if _, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), nil); status.Code(err) != want {
			t.Errorf("got %v, want %v", err, want)
		}
		server.Interrupt()
	}
}
