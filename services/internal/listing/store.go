package listing

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	redisTimeout = 2 * time.Second
	// An index that nobody reads for this long is dropped.
	idleLifetime = 30 * 24 * time.Hour
)

// store is one namespace's index: a hash of its mark and its entries, and a
// sorted set of each facet followed by each key in it. The two share a hash tag.
type store struct {
	client     redis.UniversalClient
	hash, list string
	// start is the log's. An index from before a trim is built again.
	start uint64
}

func newStore(client redis.UniversalClient, log, namespace string) store {
	prefix := "agentloop:listing:1:{" + log + ":" + namespace + "}:"
	return store{client: client, hash: prefix + "entries", list: prefix + "order"}
}

// mark says how far one building of the index has read the log.
type mark struct {
	generation string
	position   uint64
}

// redisError is a failure that the log can make up for.
type redisError struct{ error }

func (e redisError) Unwrap() error { return e.error }

func call[T any](ctx context.Context, do func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	result, err := do(ctx)
	if err != nil {
		err = redisError{err}
	}
	return result, err
}

// Either key may be evicted alone, and then the other is worthless.
var openScript = redis.NewScript(`
if ARGV[3] == '1' or redis.call('EXISTS', KEYS[1], KEYS[2]) < 2 or tonumber(redis.call('HGET', KEYS[1], 'start') or 0) < tonumber(ARGV[4]) then
  redis.call('UNLINK', KEYS[1], KEYS[2])
  redis.call('HSET', KEYS[1], 'generation', ARGV[1], 'position', '0', 'start', ARGV[4])
  redis.call('ZADD', KEYS[2], 0, '')
end
redis.call('EXPIRE', KEYS[1], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[2])
return redis.call('HMGET', KEYS[1], 'generation', 'position')`)

// open returns the index's mark, having started it anew if it must or is told to.
func (s store) open(ctx context.Context, anew bool) (mark, error) {
	return call(ctx, func(ctx context.Context) (mark, error) {
		fields, err := openScript.Run(ctx, s.client, []string{s.hash, s.list}, rand.Text(), int(idleLifetime.Seconds()), anew, s.start).StringSlice()
		if err != nil {
			return mark{}, err
		}
		position, err := strconv.ParseUint(fields[1], 10, 64)
		return mark{fields[0], position}, err
	})
}

// After the marks, ARGV holds triples. If the client repeats the script, it finds the mark moved.
var writeScript = redis.NewScript(`
local at = redis.call('HMGET', KEYS[1], 'generation', 'position')
if at[1] ~= ARGV[1] or at[2] ~= ARGV[2] or redis.call('EXISTS', KEYS[2]) == 0 then return 0 end
for i = 4, #ARGV, 3 do
  if ARGV[i] == 'set' then redis.call('HSET', KEYS[1], ARGV[i+1], ARGV[i+2])
  elseif ARGV[i] == 'add' then redis.call('ZADD', KEYS[2], 0, ARGV[i+1] .. ARGV[i+2])
  else redis.call('ZREM', KEYS[2], ARGV[i+1] .. ARGV[i+2]) end
end
redis.call('HSET', KEYS[1], 'position', ARGV[3])
return 1`)

// write applies the changes that lead from a mark to a position, or returns errMoved.
func (s store) write(ctx context.Context, from mark, to uint64, changes map[string][]func(*Entry)) error {
	ids := slices.Collect(maps.Keys(changes))
	entries, err := s.entries(ctx, ids)
	if err != nil {
		return err
	}
	args := []any{from.generation, from.position, to}
	for i, before := range entries {
		after := before
		for _, apply := range changes[ids[i]] {
			apply(&after)
		}
		text, err := json.Marshal(after)
		if err != nil {
			return err
		}
		args = append(args, "set", entryField(after.ID), text)
		was, is := before.facets(), after.facets()
		// The ID of an expired loop may be in use again.
		moved := before.Key() != after.Key()
		for _, list := range was {
			if moved || !slices.Contains(is, list) {
				args = append(args, "remove", string(list), string(before.Key()))
			}
		}
		for _, list := range is {
			if moved || !slices.Contains(was, list) {
				args = append(args, "add", string(list), string(after.Key()))
			}
		}
	}
	written, err := call(ctx, func(ctx context.Context) (bool, error) {
		return writeScript.Run(ctx, s.client, []string{s.hash, s.list}, args...).Bool()
	})
	if err == nil && !written {
		return errMoved
	}
	return err
}

func entryField(id string) string { return "loop:" + id }

// entries returns one for each ID, whether or not it exists.
func (s store) entries(ctx context.Context, ids []string) ([]Entry, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	entries, fields := make([]Entry, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		entries[i].ID, fields[i] = id, entryField(id)
	}
	return call(ctx, func(ctx context.Context) ([]Entry, error) {
		values, err := s.client.HMGet(ctx, s.hash, fields...).Result()
		for i := 0; i < len(values) && err == nil; i++ {
			if text, ok := values[i].(string); ok {
				err = json.Unmarshal([]byte(text), &entries[i])
			}
		}
		return entries, err
	})
}

func (s store) shortest(ctx context.Context, lists []facet, from, below Key) (facet, error) {
	if len(lists) == 1 {
		return lists[0], nil
	}
	return call(ctx, func(ctx context.Context) (facet, error) {
		pipe, counts := s.client.Pipeline(), map[facet]*redis.IntCmd{}
		for _, list := range lists {
			counts[list] = pipe.ZLexCount(ctx, s.list, "["+string(list)+string(from), "("+string(list)+string(below))
		}
		_, err := pipe.Exec(ctx)
		return slices.MinFunc(lists, func(a, b facet) int { return int(counts[a].Val() - counts[b].Val()) }), err
	})
}

// keys returns the highest keys of a list within bounds.
func (s store) keys(ctx context.Context, list facet, from, below Key, count int) ([]Key, error) {
	return call(ctx, func(ctx context.Context) ([]Key, error) {
		bounds := &redis.ZRangeBy{Min: "[" + string(list) + string(from), Max: "(" + string(list) + string(below), Count: int64(count)}
		members, err := s.client.ZRevRangeByLex(ctx, s.list, bounds).Result()
		keys := make([]Key, len(members))
		for i, member := range members {
			keys[i] = Key(member[len(list):])
		}
		return keys, err
	})
}
