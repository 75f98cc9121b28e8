package casesync

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

func (s *session) listServer(ctx context.Context, all pairs) error {
	return remote.EachCasePage(ctx, s.Cases, s.Namespace, func(page *servicev1.ListCaseFilesResponse) error {
		s.maxCaseBytes = page.GetMaxCaseBytes()
		for _, file := range page.GetFiles() {
			p := all.of(file.GetFile())
			p.learn(file)
			// The name becomes a path here, so the server's word is not enough.
			if casefile.CheckPath(file.GetFile()) != nil {
				p.fault = errServerName
			}
		}
		return nil
	})
}

var errServerName = errors.New("the server lists it under a name that no case may have; tell the server's operator")

// fetch returns the server's text, which is empty if it has none. A loop or a
// person may have changed it since it was listed, and p then learns of that.
func (s *session) fetch(ctx context.Context, p *pair) (string, error) {
	read, err := s.Cases.ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{Namespace: s.Namespace, File: p.name})
	switch {
	case status.Code(err) == codes.NotFound:
		if p.remote() != absent {
			p.server = append(p.server, absent)
		}
		return "", nil
	case err != nil:
		return "", err
	case read.GetText() == "" || blob.Hash([]byte(read.GetText())) != read.GetFile().GetSha256():
		return "", status.Errorf(codes.DataLoss, "the server's text of %s does not match its hash; tell the server's operator", p.name)
	}
	p.learn(read.GetFile())
	return read.GetText(), nil
}
