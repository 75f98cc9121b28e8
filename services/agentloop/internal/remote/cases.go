package remote

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

// CaseReader is the part of CaseService that reads whole files.
type CaseReader interface {
	ListCaseFiles(context.Context, *servicev1.ListCaseFilesRequest, ...grpc.CallOption) (*servicev1.ListCaseFilesResponse, error)
	ReadCaseFile(context.Context, *servicev1.ReadCaseFileRequest, ...grpc.CallOption) (*servicev1.ReadCaseFileResponse, error)
}

// EachCasePage visits the list of a namespace's case files, deleted ones included.
func EachCasePage(ctx context.Context, cases CaseReader, namespace string, visit func(*servicev1.ListCaseFilesResponse) error) error {
	request := &servicev1.ListCaseFilesRequest{Namespace: namespace}
	for page, err := range rpc.Pages(ctx, cases.ListCaseFiles, request, &request.PageToken) {
		if err == nil {
			err = visit(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// EachCase visits the text of each case, with the server's limit on its size. It passes over one that is deleted meanwhile.
func EachCase(ctx context.Context, cases CaseReader, namespace string, visit func(file, text string, maxBytes int64) error) error {
	return EachCasePage(ctx, cases, namespace, func(page *servicev1.ListCaseFilesResponse) error {
		for _, file := range page.GetFiles() {
			if file.GetSha256() == "" {
				continue
			}
			read, err := cases.ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{Namespace: namespace, File: file.GetFile()})
			if status.Code(err) == codes.NotFound {
				continue
			} else if err == nil {
				err = visit(file.GetFile(), read.GetText(), page.GetMaxCaseBytes())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
