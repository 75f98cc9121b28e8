package caseimport

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// earlier returns the cases from before this import that a lesson may have grown from.
func (im *importer) earlier(ctx context.Context, lesson casefile.Case) ([]casefile.Case, error) {
	title := lesson.Title
	if len(im.titled[title]) > 0 {
		// Most are known as they are, and asking costs less than reading.
		probe := casefile.Format(casefile.Case{Title: title, Source: lesson.Source}, im.Language)
		response, err := im.Cases.AddCase(ctx, &servicev1.AddCaseRequest{Type: lesson.Type, Text: string(probe), DryRun: true})
		if err == nil && !response.GetAdded() {
			return nil, nil
		}
	}
	for _, file := range im.titled[title] {
		response, err := im.Cases.ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{File: file})
		if code := status.Code(err); err != nil && code != codes.NotFound && code != codes.InvalidArgument {
			return nil, err
		}
		if c, err := casefile.Parse([]byte(response.GetText())); err == nil {
			im.read[title] = append(im.read[title], c)
		}
	}
	delete(im.titled, title)
	return im.read[title], nil
}
