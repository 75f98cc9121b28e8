package memory

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// AddCase files a person's case under the next number, unless memory holds it.
func (s *Service) AddCase(ctx context.Context, request *servicev1.AddCaseRequest) (*servicev1.AddCaseResponse, error) {
	refuse := func(format string, args ...any) (*servicev1.AddCaseResponse, error) {
		return nil, status.Errorf(codes.InvalidArgument, "the case is refused: "+format, args...)
	}
	if casefile.FolderOf(request.GetType()) == "" {
		return refuse("it has no type; say positive or negative")
	}
	text, err := textfile.Decode([]byte(request.GetText()))
	if err != nil {
		return refuse("it is %v; send Markdown", err)
	}
	if err := casefile.CheckText(text, s.config.MaxCaseBytes); err != nil {
		return refuse("%v", err)
	}
	for _, fault := range casefile.Faults([]byte(text), request.GetType()) {
		if fault.Fatal {
			return refuse("on line %d, %s; %s", fault.Line, fault.Cause, fault.Remedy)
		}
	}
	file, added, err := s.shelves.of(request.GetNamespace()).library.Add(ctx, request.GetType(), text, request.GetDryRun())
	return &servicev1.AddCaseResponse{File: file, Added: added}, err
}
