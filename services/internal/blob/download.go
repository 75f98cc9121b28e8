package blob

import (
	"context"
	"errors"
	"io"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

// Open asks for one chunk at a time. The library's Get makes a consumer for each
// read, which a cluster may put on a node that is frozen, cut off or behind.
func (b bucket) Open(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	objects, err := b.objects(ctx)
	if err != nil {
		return nil, err
	}
	info, err := b.info(ctx, objects, sha256)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	left, after := info.Chunks, uint64(0)
	return io.NopCloser(&chunks{next: func() ([]byte, error) {
		if left == 0 {
			return nil, io.EOF
		}
		from := after + 1
		chunk, err := broker.Ask(ctx, b.all.js.Options().DefaultTimeout, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
			return objects.stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(chunkSubject(info)))
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, ErrNotFound
		} else if err != nil {
			return nil, err
		}
		left, after = left-1, chunk.Sequence
		return chunk.Data, nil
	}}), nil
}

func (b bucket) info(ctx context.Context, objects jetstream.ObjectStore, sha256 string) (*jetstream.ObjectInfo, error) {
	return broker.Ask(ctx, b.all.js.Options().DefaultTimeout, func(ctx context.Context) (*jetstream.ObjectInfo, error) {
		return objects.GetInfo(ctx, sha256)
	})
}

type chunks struct {
	next func() ([]byte, error)
	rest []byte
}

func (c *chunks) Read(p []byte) (n int, err error) {
	if len(c.rest) == 0 {
		c.rest, err = c.next()
	}
	n = copy(p, c.rest)
	c.rest = c.rest[n:]
	return n, err
}
