package blob

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// Size returns the size of a stored blob, or ErrNotFound.
func (b *Buckets) Size(ctx context.Context, namespace, sha256 string) (int64, error) {
	objects, err := bucket{b, namespace}.objects(ctx)
	if err != nil {
		return 0, err
	}
	info, err := objects.GetInfo(ctx, sha256)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return 0, ErrNotFound
	} else if err != nil {
		return 0, err
	}
	return int64(info.Size), nil
}
