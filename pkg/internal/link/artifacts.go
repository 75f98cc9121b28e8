package link

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const (
	inlineLimit = 4 << 10
	chunkSize   = 256 << 10
)

// Artifacts is a namespace's store of blobs.
type Artifacts struct {
	Client    servicev1.ArtifactServiceClient
	Namespace string
}

// Put stores content, unless it is small enough to ride in its blob.
func (a Artifacts) Put(ctx context.Context, content []byte) (*eventsv1.Blob, error) {
	named := &eventsv1.Blob{Sha256: hash(content), Size: int64(len(content))}
	if len(content) <= inlineLimit {
		named.Inline = content
		return named, nil
	}
	for {
		if err := a.send(ctx, named, content); !Again(ctx, err) {
			return named, err
		}
	}
}

func (a Artifacts) send(ctx context.Context, named *eventsv1.Blob, content []byte) error {
	stream, err := a.Client.Put(ctx)
	if err != nil {
		return err
	}
	// A failed Send shows its cause in CloseAndRecv.
	_ = stream.Send(&servicev1.PutRequest{Namespace: a.Namespace, Blob: named})
	for chunk := range slices.Chunk(content, chunkSize) {
		if stream.Send(&servicev1.PutRequest{Chunk: chunk}) != nil {
			break
		}
	}
	_, err = stream.CloseAndRecv()
	return err
}

// Get returns a blob's bytes.
func (a Artifacts) Get(ctx context.Context, named *eventsv1.Blob) ([]byte, error) {
	if int64(len(named.GetInline())) == named.GetSize() {
		return slices.Clone(named.GetInline()), nil
	}
	content := make([]byte, 0, named.GetSize())
	for {
		stream, err := a.Client.Get(ctx, &servicev1.GetRequest{Namespace: a.Namespace, Sha256: named.GetSha256(), Offset: int64(len(content))})
		for err == nil {
			var piece *servicev1.GetResponse
			piece, err = stream.Recv()
			content = append(content, piece.GetChunk()...)
		}
		switch {
		case errors.Is(err, io.EOF) && hash(content) == named.GetSha256():
			return content, nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("the artifact %.12s does not match its hash", named.GetSha256())
		case !Again(ctx, err):
			return nil, err
		}
	}
}

func hash(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
