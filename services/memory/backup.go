package memory

import (
	"context"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// ExportLedger sends the record of harvests and outcomes.
func (s *Service) ExportLedger(request *servicev1.ExportLedgerRequest, stream grpc.ServerStreamingServer[servicev1.ExportLedgerResponse]) error {
	return s.ledger.Export(stream.Context(), request.GetNamespace(), func(entry *servicev1.LedgerEntry) error {
		return stream.Send(&servicev1.ExportLedgerResponse{Entry: entry})
	})
}

// ImportLedger adds to it.
func (s *Service) ImportLedger(ctx context.Context, request *servicev1.ImportLedgerRequest) (*servicev1.ImportLedgerResponse, error) {
	return &servicev1.ImportLedgerResponse{}, s.ledger.Import(ctx, request.GetNamespace(), request.GetEntry())
}
