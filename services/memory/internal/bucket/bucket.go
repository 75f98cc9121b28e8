// Package bucket keeps a namespace's cases in JetStream, where every replica of
// the memory service shares them.
//
// The bucket is a stream with one message for each write or deletion, and each
// replica holds a mirror of it. A read first asks the stream's leader for its
// last message, so it is never behind. A write names the last message that it
// saw, so no lock is needed, and a replica that froze can only be refused.
// JetStream's key-value API offers neither: its reads may lag, and its
// compare-and-set covers one key.
package bucket

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// Config says where a Store lies.
type Config struct {
	JetStream jetstream.JetStream
	Replicas  int
	Namespace string
	// Blobs holds the cases that are too large for a message.
	Blobs        *blob.Store
	MaxCaseBytes int64
}

// Store is a library.Store in JetStream. Names that share a casefile.PathKey
// are one file.
type Store struct {
	config Config
	// writer queues this process's writers, so that only replicas contend.
	writer chan struct{}

	mu     sync.Mutex
	mirror mirror
}

var _ library.Store = (*Store)(nil)

// New touches nothing. The stream is made by the first write.
func New(config Config) *Store {
	return &Store{config: config, writer: make(chan struct{}, 1), mirror: newMirror(1)}
}

// MaxCaseBytes implements library.Store.
func (s *Store) MaxCaseBytes() int64 { return s.config.MaxCaseBytes }

// List implements library.Store. If nothing has changed, it costs one request.
func (s *Store) List(ctx context.Context) (library.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(ctx); err != nil {
		return library.Snapshot{}, err
	}
	return library.Snapshot{Files: s.mirror.listings(), Revision: s.mirror.revision}, nil
}

// Files returns every file that there has been, sorted by name. Callers must not change them.
func (s *Store) Files(ctx context.Context) ([]*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	return s.mirror.sorted(), nil
}

// File returns one file as it is now. One that has never been has no Hashes.
func (s *Store) File(ctx context.Context, name string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.catchUp(ctx)
	return s.mirror.file(name), err
}

// Read implements library.Store.
func (s *Store) Read(_ context.Context, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch file := s.mirror.file(name); {
	case file.SHA256() == "":
		return nil, fmt.Errorf("reading the case %s: %w", name, fs.ErrNotExist)
	case int64(len(file.Content)) > s.config.MaxCaseBytes:
		return nil, library.TooLarge(s.config.MaxCaseBytes)
	default:
		return file.Content, nil
	}
}
