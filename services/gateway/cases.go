package gateway

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/listing"
)

// caseFiles passes each call but ListCaseReaders on to the memory service, which checks names and texts.
type caseFiles struct {
	servicev1.UnimplementedCaseServiceServer
	memory servicev1.MemoryServiceClient
	log    *eventlog.Log
	index  listing.Index
}

func (c *caseFiles) ListCaseFiles(ctx context.Context, request *servicev1.ListCaseFilesRequest) (_ *servicev1.ListCaseFilesResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.ListCaseFiles(ctx, request)
}

func (c *caseFiles) ReadCaseFile(ctx context.Context, request *servicev1.ReadCaseFileRequest) (_ *servicev1.ReadCaseFileResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.ReadCaseFile(ctx, request)
}

func (c *caseFiles) WriteCaseFile(ctx context.Context, request *servicev1.WriteCaseFileRequest) (_ *servicev1.WriteCaseFileResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.WriteCaseFile(ctx, request)
}

func (c *caseFiles) DeleteCaseFile(ctx context.Context, request *servicev1.DeleteCaseFileRequest) (_ *servicev1.DeleteCaseFileResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.DeleteCaseFile(ctx, request)
}

func (c *caseFiles) AddCase(ctx context.Context, request *servicev1.AddCaseRequest) (_ *servicev1.AddCaseResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.AddCase(ctx, request)
}

func (c *caseFiles) MarkCase(ctx context.Context, request *servicev1.MarkCaseRequest) (_ *servicev1.MarkCaseResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.MarkCase(ctx, request)
}

func (c *caseFiles) GetCaseStats(ctx context.Context, request *servicev1.GetCaseStatsRequest) (_ *servicev1.GetCaseStatsResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.GetCaseStats(ctx, request)
}

func (c *caseFiles) RecordOutcomes(ctx context.Context, request *servicev1.RecordOutcomesRequest) (_ *servicev1.RecordOutcomesResponse, err error) {
	if request.Namespace, err = namespaceOf(request); err != nil {
		return nil, err
	}
	return c.memory.RecordOutcomes(ctx, request)
}
