package bucket

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// Lock implements library.Store. It keeps out only this process's writers.
func (s *Store) Lock(ctx context.Context) (func(), error) {
	select {
	case s.writer <- struct{}{}:
		return func() { <-s.writer }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Create implements library.Store.
func (s *Store) Create(ctx context.Context, revision uint64, name string, content []byte) error {
	s.mu.Lock()
	head, current, file := s.mirror.head, s.mirror.revision, s.mirror.file(name)
	s.mu.Unlock()
	switch {
	case revision != current:
		return library.ErrStale
	case file.SHA256() != "":
		return library.ErrTaken
	}
	return s.append(ctx, head, name, content)
}

// Replace implements library.Store.
func (s *Store) Replace(ctx context.Context, name string, content []byte, sha256 string) error {
	_, err := s.Put(ctx, name, content, sha256)
	return err
}

// Put writes a file, or deletes it if content is empty, and returns it as it
// then is. It returns library.ErrChanged unless the file has that hash, which is
// empty for one that is not there. A file that is already as asked is left
// alone, so a call can be repeated. It needs the lock.
func (s *Store) Put(ctx context.Context, name string, content []byte, sha256 string) (*File, error) {
	wanted := hashOf(content)
	for {
		s.mu.Lock()
		err := s.catchUp(ctx)
		head, file := s.mirror.head, s.mirror.file(name)
		s.mu.Unlock()
		switch {
		case err != nil || file.SHA256() == wanted:
			return file, err
		case file.SHA256() != sha256:
			return nil, library.ErrChanged
		}
		if err := s.append(ctx, head, name, content); !errors.Is(err, library.ErrStale) {
			return file.with(name, content), err
		}
	}
}

// append writes one message if head is still the last. After ErrStale it may
// have been written all the same, by an attempt whose answer was lost.
func (s *Store) append(ctx context.Context, head position, name string, content []byte) error {
	message, err := s.encode(ctx, name, content)
	if err == nil && head.sequence == 0 {
		err = persist(ctx, s.createStream)
	}
	if err == nil {
		err = persist(ctx, func(ctx context.Context) error {
			_, err := s.config.JetStream.PublishMsg(ctx, message, jetstream.WithExpectLastSequence(head.sequence))
			return err
		})
	}
	if broker.Raced(err) {
		time.Sleep(rand.N(5 * time.Millisecond)) //nolint:gosec // jitter
		return library.ErrStale
	} else if err != nil {
		return fmt.Errorf("saving the case %s in namespace %s: %w", name, s.config.Namespace, err)
	}
	return nil
}

func (s *Store) createStream(ctx context.Context) error {
	// Mirrors count on a stream with no gaps.
	_, err := s.config.JetStream.CreateStream(ctx, jetstream.StreamConfig{
		Name: s.stream(), Subjects: []string{s.subject()}, Replicas: max(1, s.config.Replicas),
		AllowDirect: true, DenyDelete: true, DenyPurge: true,
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil
	}
	return err
}
