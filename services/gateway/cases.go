package gateway

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// caseFiles passes each call on to the memory service, which checks names and texts.
type caseFiles struct {
	servicev1.UnimplementedCaseServiceServer
	memory servicev1.MemoryServiceClient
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
