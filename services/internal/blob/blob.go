// Package blob stores bytes by their SHA-256. Small blobs ride inside the
// message that names them; the rest go to a Backend and are always streamed.
package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// InlineLimit is the size up to which a blob needs no Backend.
const InlineLimit = 4 << 10

var (
	// ErrNotFound says that the backend has no such blob.
	ErrNotFound = errors.New("artifact not found")
	// ErrCorrupt says that bytes do not match the hash that names them.
	ErrCorrupt = errors.New("artifact does not match its hash")
)

// Backend holds the blobs of one namespace.
type Backend interface {
	Has(ctx context.Context, sha256 string) (bool, error)
	// Put stores nothing unless content matches the blob. It may rewind
	// content to try again, if content can seek.
	Put(ctx context.Context, blob *eventsv1.Blob, content io.Reader) error
	Open(ctx context.Context, sha256 string) (io.ReadCloser, error)
}

// Store reads and writes blobs, inline or not.
type Store struct {
	backend Backend
}

// NewStore returns a Store over backend.
func NewStore(backend Backend) *Store {
	return &Store{backend: backend}
}

// Put stores content from its start.
func (s *Store) Put(ctx context.Context, content io.ReadSeeker) (*eventsv1.Blob, error) {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(content, InlineLimit+1))
	if err != nil {
		return nil, err
	}
	if len(head) <= InlineLimit {
		return &eventsv1.Blob{Sha256: Hash(head), Size: int64(len(head)), Inline: head}, nil
	}
	sum := sha256.New()
	size, err := io.Copy(sum, io.MultiReader(bytes.NewReader(head), content))
	if err != nil {
		return nil, err
	}
	blob := &eventsv1.Blob{Sha256: hex.EncodeToString(sum.Sum(nil)), Size: size}
	if present, err := s.Has(ctx, blob); err != nil || present {
		return blob, err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return blob, s.backend.Put(ctx, blob, content)
}

// PutBytes stores content.
func (s *Store) PutBytes(ctx context.Context, content []byte) (*eventsv1.Blob, error) {
	return s.Put(ctx, bytes.NewReader(content))
}

// Has reports whether blob can be opened.
func (s *Store) Has(ctx context.Context, blob *eventsv1.Blob) (bool, error) {
	if IsInline(blob) {
		return true, nil
	}
	return s.backend.Has(ctx, blob.GetSha256())
}

// Open streams a blob. A nil blob is empty.
func (s *Store) Open(ctx context.Context, blob *eventsv1.Blob) (io.ReadCloser, error) {
	if IsInline(blob) {
		return io.NopCloser(bytes.NewReader(blob.GetInline())), nil
	}
	content, err := s.backend.Open(ctx, blob.GetSha256())
	if err != nil {
		return nil, fmt.Errorf("reading artifact %.12s: %w", blob.GetSha256(), err)
	}
	return struct {
		io.Reader
		io.Closer
	}{Verified(content, blob), content}, nil
}

// Copy writes a blob to w.
func (s *Store) Copy(ctx context.Context, w io.Writer, blob *eventsv1.Blob) error {
	content, err := s.Open(ctx, blob)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, content)
	return errors.Join(err, content.Close())
}

// Bytes reads a blob whole. The caller checks its size first.
func (s *Store) Bytes(ctx context.Context, blob *eventsv1.Blob) ([]byte, error) {
	var content bytes.Buffer
	err := s.Copy(ctx, &content, blob)
	return content.Bytes(), err
}

// Hash returns the name of content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// IsHash reports whether text could be a blob's name.
func IsHash(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// IsInline reports whether a blob carries its own bytes.
func IsInline(blob *eventsv1.Blob) bool {
	return int64(len(blob.GetInline())) == blob.GetSize()
}

// Verified returns a reader that ends in ErrCorrupt unless content is blob.
func Verified(content io.Reader, blob *eventsv1.Blob) io.Reader {
	return &verifier{content: content, blob: blob, sum: sha256.New()}
}

type verifier struct {
	content io.Reader
	blob    *eventsv1.Blob
	sum     hash.Hash
	size    int64
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.sum.Write(p[:n])
	v.size += int64(n)
	ended := errors.Is(err, io.EOF)
	if v.size > v.blob.GetSize() || ended && hex.EncodeToString(v.sum.Sum(nil)) != v.blob.GetSha256() {
		return n, fmt.Errorf("%w: %.12s", ErrCorrupt, v.blob.GetSha256())
	}
	return n, err
}
