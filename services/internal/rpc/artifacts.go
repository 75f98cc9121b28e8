package rpc

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// ChunkSize is how much of an artifact one message carries.
const ChunkSize = 256 << 10

// Again reports whether a stream that broke with err is worth opening anew,
// after a pause. gRPC's own retries end once a stream is under way.
func Again(ctx context.Context, err error) bool {
	return status.Code(err) == codes.Unavailable && sleep.For(ctx, 20*time.Millisecond)
}

// Blobs returns a namespace's blob store, reached through conn.
func Blobs(conn grpc.ClientConnInterface, namespace string) *blob.Store {
	return blob.NewStore(artifacts{servicev1.NewArtifactServiceClient(conn), namespace})
}

type artifacts struct {
	client    servicev1.ArtifactServiceClient
	namespace string
}

func (a artifacts) Has(ctx context.Context, sha256 string) (bool, error) {
	response, err := a.client.Has(ctx, &servicev1.HasRequest{Namespace: a.namespace, Sha256: sha256})
	return response.GetPresent(), err
}

func (a artifacts) Put(ctx context.Context, named *eventsv1.Blob, content io.Reader) error {
	for {
		err := a.upload(ctx, named, content)
		seeker, canSeek := content.(io.Seeker)
		if !canSeek || !Again(ctx, err) {
			return err
		}
		if _, err := seeker.Seek(0, io.SeekStart); err != nil {
			return err
		}
	}
}

func (a artifacts) upload(ctx context.Context, named *eventsv1.Blob, content io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := a.client.Put(ctx)
	if err != nil {
		return err
	}
	// A failed Send shows its cause in CloseAndRecv.
	for request := (&servicev1.PutRequest{Namespace: a.namespace, Blob: named}); stream.Send(request) == nil; {
		chunk := make([]byte, min(ChunkSize, named.GetSize()))
		n, err := content.Read(chunk)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n == 0 && err != nil {
			break
		}
		request = &servicev1.PutRequest{Chunk: chunk[:n]}
	}
	_, err = stream.CloseAndRecv()
	return err
}

func (a artifacts) Open(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	go func() {
		defer cancel()
		for offset := int64(0); ; {
			n, err := a.download(ctx, writer, &servicev1.GetRequest{Namespace: a.namespace, Sha256: sha256, Offset: offset})
			if offset += n; !Again(ctx, err) {
				writer.CloseWithError(err)
				return
			}
		}
	}()
	return reader, nil
}

func (a artifacts) download(ctx context.Context, w io.Writer, request *servicev1.GetRequest) (written int64, err error) {
	stream, err := a.client.Get(ctx, request)
	if err != nil {
		return 0, err
	}
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return written, nil
		}
		if err != nil {
			return written, err
		}
		n, err := w.Write(response.GetChunk())
		if written += int64(n); err != nil {
			return written, err
		}
	}
}
