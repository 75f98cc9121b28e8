package listing

import (
	"context"
	"sync"
)

// turns lets one caller at a time catch up on a namespace, so that a crowd
// reads the log once.
type turns[T any] struct {
	byNamespace sync.Map
}

// take waits for the namespace's turn, and returns what is kept for it.
func (t *turns[T]) take(ctx context.Context, namespace string) (kept *T, done func(), err error) {
	fresh := make(chan *T, 1)
	fresh <- new(T)
	found, _ := t.byNamespace.LoadOrStore(namespace, fresh)
	slot := found.(chan *T)
	select {
	case kept = <-slot:
		return kept, func() { slot <- kept }, nil
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}
