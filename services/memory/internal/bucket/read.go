package bucket

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

const maxPage = 1000

var errDiverged = errors.New("the stream is not the one that was mirrored")

// catchUp brings the mirror to the stream's end. It needs s.mu.
func (s *Store) catchUp(ctx context.Context) error {
	var end position
	err := persist(ctx, func(ctx context.Context) (err error) {
		end, err = s.end(ctx)
		return err
	})
	for err == nil && !s.mirror.head.is(end) {
		if end.sequence <= s.mirror.head.sequence {
			s.forget()
			continue
		}
		err = persist(ctx, func(ctx context.Context) error { return s.readPage(ctx, end.sequence) })
		if s.mirror.head.sequence == end.sequence {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("reading the cases of namespace %s: %w", s.config.Namespace, err)
	}
	return nil
}

// forget drops a mirror of what the stream no longer holds.
func (s *Store) forget() {
	s.mirror = newMirror(s.mirror.revision + 1)
}

// end returns the stream's last message. Only the leader answers this, unless there is none.
func (s *Store) end(ctx context.Context) (position, error) {
	stream, err := s.config.JetStream.Stream(ctx, s.stream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return position{}, nil
	} else if err != nil {
		return position{}, err
	}
	info := stream.CachedInfo()
	if info.Cluster != nil && info.Cluster.Leader == "" {
		return position{}, broker.ErrBehind
	}
	return position{info.State.LastSeq, info.State.LastTime}, nil
}

// readPage advances the mirror towards end. It starts with the mirror's own last
// message, to see that the stream still has it.
func (s *Store) readPage(ctx context.Context, end uint64) error {
	from := s.mirror.head
	first := max(1, from.sequence)
	page := broker.Page{Stream: s.stream(), From: first, Count: int(min(end-first+1, maxPage))}
	err := broker.ReadPage(ctx, s.config.JetStream, page, func(message *jetstream.RawStreamMsg) error { return s.absorb(ctx, message) })
	switch {
	case errors.Is(err, errDiverged):
		s.forget()
		return nil
	case !s.mirror.head.is(from):
		// A lasting fault shows at the start of the next page.
		return nil
	case err == nil:
		return broker.ErrBehind
	default:
		// A follower that lacks a message, or is going away, has many ways to say so.
		return fmt.Errorf("%w: %w", broker.ErrBehind, err)
	}
}

func (s *Store) absorb(ctx context.Context, message *jetstream.RawStreamMsg) error {
	switch at := (position{message.Sequence, message.Time}); {
	case at.is(s.mirror.head):
		return nil
	case at.sequence == s.mirror.head.sequence:
		return errDiverged
	case at.sequence != s.mirror.head.sequence+1:
		return fmt.Errorf("message %d is missing from the stream %s", s.mirror.head.sequence+1, s.stream())
	default:
		name, content, err := s.decode(ctx, message)
		if err != nil {
			return fmt.Errorf("message %d: %w", at.sequence, err)
		}
		s.mirror.apply(at, name, content)
		return nil
	}
}
