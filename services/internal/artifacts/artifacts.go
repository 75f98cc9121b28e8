// Package artifacts serves blobs over gRPC: the gateway does so for clients, and
// the dispatcher for workers.
package artifacts

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

type artifacts struct {
	servicev1.UnimplementedArtifactServiceServer
	blobs    *blob.Buckets
	maxBytes int64
}

// Register adds the artifact service to a server.
func Register(server grpc.ServiceRegistrar, blobs *blob.Buckets, maxBytes int64) {
	servicev1.RegisterArtifactServiceServer(server, &artifacts{blobs: blobs, maxBytes: maxBytes})
}

func (a *artifacts) backend(request interface{ GetNamespace() string }, sha256 string) (blob.Backend, error) {
	namespace := cmp.Or(request.GetNamespace(), tenancy.Default)
	if err := tenancy.CheckNamespace(namespace); err != nil {
		return nil, rpc.BadField("namespace", "%v", err)
	}
	if !blob.IsHash(sha256) {
		return nil, rpc.BadField("sha256", "%.70q is not a SHA-256 in lower-case hex", sha256)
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
	if errors.Is(err, io.EOF) {
		return rpc.BadField("blob", "the stream is empty; its first message must name the blob")
	} else if err != nil {
		return err
	}
	backend, err := a.backend(first, first.GetBlob().GetSha256())
	if err != nil {
		return err
	}
	if size := first.GetBlob().GetSize(); size > a.maxBytes {
		return rpc.BadField("blob.size", "the artifact is %d bytes, over the server's limit of %d (limits.artifact)", size, a.maxBytes)
	}
	err = backend.Put(stream.Context(), first.GetBlob(), &upload{stream, first.GetChunk()})
	if errors.Is(err, blob.ErrCorrupt) {
		return rpc.BadField("sha256", "the bytes that were sent do not have this SHA-256 and size, so nothing was stored; hash them again")
	} else if err != nil {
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
	if request.GetOffset() < 0 {
		return rpc.BadField("offset", "%d is negative; use 0 or more", request.GetOffset())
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
		return rpc.BadField("offset", "%d lies past the artifact's end", request.GetOffset())
	}
	return err
}
