package gateway

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Relay passes workers' calls on to the dispatchers, so that one address serves
// everybody. The dispatcher checks each caller's token for itself.
func Relay(server grpc.ServiceRegistrar, dispatchers grpc.ClientConnInterface) {
	servicev1.RegisterDispatcherServiceServer(server, relay{to: servicev1.NewDispatcherServiceClient(dispatchers)})
}

type relay struct {
	servicev1.UnimplementedDispatcherServiceServer
	to servicev1.DispatcherServiceClient
}

func asCaller(ctx context.Context) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.MD{"authorization": metadata.ValueFromIncomingContext(ctx, "authorization")})
}

func (r relay) Join(ctx context.Context, request *servicev1.JoinRequest) (*servicev1.JoinResponse, error) {
	return r.to.Join(asCaller(ctx), request)
}

func (r relay) Leave(ctx context.Context, request *servicev1.LeaveRequest) (*servicev1.LeaveResponse, error) {
	return r.to.Leave(asCaller(ctx), request)
}

func (r relay) Lease(ctx context.Context, request *servicev1.LeaseRequest) (*servicev1.LeaseResponse, error) {
	return r.to.Lease(asCaller(ctx), request)
}

func (r relay) Renew(ctx context.Context, request *servicev1.RenewRequest) (*servicev1.RenewResponse, error) {
	return r.to.Renew(asCaller(ctx), request)
}

func (r relay) Progress(ctx context.Context, request *servicev1.ProgressRequest) (*servicev1.ProgressResponse, error) {
	return r.to.Progress(asCaller(ctx), request)
}

func (r relay) Permit(ctx context.Context, request *servicev1.PermitRequest) (*servicev1.PermitResponse, error) {
	return r.to.Permit(asCaller(ctx), request)
}

func (r relay) Report(ctx context.Context, request *servicev1.ReportRequest) (*servicev1.ReportResponse, error) {
	return r.to.Report(asCaller(ctx), request)
}
