package listing

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

const (
	// loopsPerWrite bounds how long one script holds Redis.
	loopsPerWrite = 500
	// keysPerRead is how many candidates a filter is tried on at a time.
	keysPerRead = 250
)

// shared is the index in Redis, which every gateway reads and any advances.
type shared struct {
	log        *eventlog.Log
	client     redis.UniversalClient
	namespaces turns[struct{}]
}

// errMoved says that the index is not where it was: another gateway advanced
// it, or Redis lost some or all of it.
var errMoved = errors.New("the index changed under its reader")

func (s *shared) Find(ctx context.Context, query Query) ([]Entry, error) {
	start, err := s.log.Start(ctx)
	if err != nil {
		return nil, err
	}
	store := newStore(s.client, s.log.Identity(), query.Namespace)
	store.start = start
	at, err := s.catchUp(ctx, store, query.Namespace)
	if err != nil {
		return nil, err
	}
	found, err := search(ctx, store, query)
	if err != nil {
		return nil, err
	}
	// Redis may have been emptied between two reads, which would look like the list's end.
	now, err := store.open(ctx, false)
	if err == nil && (now.generation != at.generation || now.position < at.position) {
		err = redisError{errMoved}
	}
	return found, err
}

func (s *shared) catchUp(ctx context.Context, store store, namespace string) (at mark, err error) {
	_, done, err := s.namespaces.take(ctx, namespace)
	if err != nil {
		return at, err
	}
	defer done()
	// In this order, only a log that was put back to a backup is behind its index.
	if at, err = store.open(ctx, false); err != nil {
		return at, err
	}
	head, err := s.log.Head(ctx, namespace)
	if err == nil && head < at.position {
		at, err = store.open(ctx, true)
	}
	for generation := at.generation; err == nil && at.position < head; {
		if at, err = s.advance(ctx, store, namespace, at, head); errors.Is(err, errMoved) {
			at, err = store.open(ctx, false)
		}
		// A Redis that keeps evicting the index would keep this from ever ending.
		if err == nil && at.generation != generation {
			err = redisError{errMoved}
		}
	}
	return at, err
}

// advance saves as it goes, so a caller who gives up has not worked for nothing.
func (s *shared) advance(ctx context.Context, store store, namespace string, at mark, head uint64) (mark, error) {
	unsaved, read := map[string][]func(*Entry){}, at.position
	save := func() error {
		if err := store.write(ctx, at, read, unsaved); err != nil {
			return err
		}
		at.position = read
		clear(unsaved)
		return nil
	}
	err := s.log.Scan(ctx, namespace, at.position, head, func(transition eventlog.Transition) error {
		unsaved[transition.Ref.ID] = append(unsaved[transition.Ref.ID], changes(transition)...)
		if read = transition.Position; len(unsaved) < loopsPerWrite {
			return nil
		}
		return save()
	})
	if err == nil {
		err = save()
	}
	return at, err
}

// search walks the shortest of the lists that every match is in.
func search(ctx context.Context, store store, query Query) ([]Entry, error) {
	from, below := query.bounds()
	if from >= below {
		return nil, nil
	}
	list, err := store.shortest(ctx, query.facets(), from, below)
	if err != nil {
		return nil, err
	}
	var found []Entry
	for count := query.Limit; len(found) < query.Limit; count = keysPerRead {
		keys, err := store.keys(ctx, list, from, below, count)
		if err != nil {
			return nil, err
		}
		ids := make([]string, len(keys))
		for i, key := range keys {
			ids[i], below = key.id(), key
		}
		entries, err := store.entries(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.exists() && query.Matches(entry) && len(found) < query.Limit {
				found = append(found, entry)
			}
		}
		if len(keys) < count {
			break
		}
	}
	return found, nil
}
