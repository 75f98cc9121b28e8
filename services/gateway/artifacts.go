package gateway

import (
	"context"
	"errors"
	"io"
	"regexp"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

type artifacts struct {
	servicev1.UnimplementedArtifactServiceServer
	blobs *blob.Buckets
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (a *artifacts) backend(request namespaced, sha256 string) (blob.Backend, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	if !sha256Hex.MatchString(sha256) {
		return nil, invalid("%.70q is not a SHA-256 in lower-case hex", sha256)
	}
	return a.blobs.Backend(namespace), nil
}

func (a *artifacts) Has(ctx context.Context, request *servicev1.HasRequest) (*servicev1.HasResponse, error) {
	backend, err := a.backend(request, request.GetSha256())
	if err != nil {
		return nil, err
	}
	present, err := backend.Has(ctx, request.GetSha256())
	return &servicev1.HasResponse{Present: present}, err
}

func (a *artifacts) Put(stream grpc.ClientStreamingServer[servicev1.PutRequest, servicev1.PutResponse]) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	backend, err := a.backend(first, first.GetBlob().GetSha256())
	if err != nil {
		return err
	}
	if err := backend.Put(stream.Context(), first.GetBlob(), &upload{stream, first.GetChunk()}); err != nil {
		return err
	}
	return stream.SendAndClose(&servicev1.PutResponse{})
}

// upload reads the chunks of a Put, filling each buffer: the object store makes
// a synced write of every read.
type upload struct {
	stream grpc.ClientStreamingServer[servicev1.PutRequest, servicev1.PutResponse]
	unread []byte
}

func (u *upload) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(u.unread) == 0 {
			request, err := u.stream.Recv()
			if err != nil {
				return n, err
			}
			u.unread = request.GetChunk()
		}
		copied := copy(p[n:], u.unread)
		n, u.unread = n+copied, u.unread[copied:]
	}
	return n, nil
}

func (a *artifacts) Get(request *servicev1.GetRequest, stream grpc.ServerStreamingServer[servicev1.GetResponse]) error {
	backend, err := a.backend(request, request.GetSha256())
	if err != nil {
		return err
	}
	content, err := backend.Open(stream.Context(), request.GetSha256())
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyN(io.Discard, content, request.GetOffset())
	for err == nil {
		var chunk []byte
		if chunk, err = io.ReadAll(io.LimitReader(content, rpc.ChunkSize)); len(chunk) == 0 || err != nil {
			break
		}
		err = stream.Send(&servicev1.GetResponse{Chunk: chunk})
	}
	if errors.Is(err, io.EOF) {
		return invalid("the offset %d lies past the artifact's end", request.GetOffset())
	}
	return err
}
