package link

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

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
	if len(content) <= inlineLimit {
		return &eventsv1.Blob{Sha256: hash(content), Size: int64(len(content)), Inline: content}, nil
	}
	return a.Upload(ctx, content)
}

// Upload stores content of any size.
func (a Artifacts) Upload(ctx context.Context, content []byte) (*eventsv1.Blob, error) {
	named := &eventsv1.Blob{Sha256: hash(content), Size: int64(len(content))}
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
	if named == nil {
		return nil, nil
	}
	content := bytes.NewBuffer(make([]byte, 0, named.GetSize()))
	if err := a.Copy(ctx, content, named); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// Copy writes a blob's bytes to w, and then checks their hash. A broken download goes on where it stopped.
func (a Artifacts) Copy(ctx context.Context, w io.Writer, named *eventsv1.Blob) (err error) {
	sum := sha256.New()
	if w = io.MultiWriter(w, sum); int64(len(named.GetInline())) == named.GetSize() {
		_, err = w.Write(named.GetInline())
	} else {
		err = a.receive(ctx, w, named)
	}
	if err == nil && hex.EncodeToString(sum.Sum(nil)) != named.GetSha256() {
		return status.Errorf(codes.DataLoss, "the artifact %.12s does not match its hash", named.GetSha256())
	}
	return err
}

func (a Artifacts) receive(ctx context.Context, w io.Writer, named *eventsv1.Blob) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	for offset := int64(0); ; {
		stream, err := a.Client.Get(ctx, &servicev1.GetRequest{Namespace: a.Namespace, Sha256: named.GetSha256(), Offset: offset})
		for err == nil {
			var piece *servicev1.GetResponse
			if piece, err = stream.Recv(); err != nil {
				break
			}
			if _, err := w.Write(piece.GetChunk()); err != nil {
				return err
			}
			offset += int64(len(piece.GetChunk()))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if !Again(ctx, err) {
			return err
		}
	}
}

func hash(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
