package listing

import (
	"context"
	"fmt"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/redistest"
)

func TestTheIndexRebuildsItselfWhateverRedisLoses(t *testing.T) {
	t.Parallel()
	client, l := redistest.Client(t), open(t, natstest.JetStream(t), 1)
	index, keys := &shared{log: l.log, client: client}, newStore(client, l.log.Identity(), l.namespace)
	const stored = loopsPerWrite + 10
	for i := range stored {
		l.submit(fmt.Sprint(i), "fix")
	}
	for _, lost := range [][]string{{keys.hash, keys.list}, {keys.hash}, {keys.list}, {keys.hash, keys.list}} {
		client.Del(t.Context(), lost...)
		if found := l.find(index, Query{}); len(found) != stored {
			t.Errorf("without %v, %d of %d loops are listed", lost, len(found), stored)
		}
	}
}

// emptier empties Redis just before one command.
type emptier struct {
	redis.UniversalClient
	before string
}

func (emptier) DialHook(next redis.DialHook) redis.DialHook { return next }

func (emptier) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (e emptier) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		if command.Name() == e.before {
			e.FlushAll(ctx)
		}
		return next(ctx, command)
	}
}

func TestAListIsWholeEvenIfRedisIsEmptiedDuringIt(t *testing.T) {
	t.Parallel()
	l := open(t, natstest.JetStream(t), 1)
	l.submit("a", "fix")
	for _, command := range []string{"zrevrangebylex", "hmget"} {
		client := redistest.Client(t)
		client.AddHook(emptier{client, command})
		l.expect(New(l.log, client), Query{}, "a")
	}
}

func TestListsReadTheLogWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	server, l := redistest.Start(t), open(t, natstest.JetStream(t), 1)
	client := redistest.Open(t, redisconn.Config{URL: server.URL})
	index := New(l.log, client).(*fallback)
	index.pause = 0
	l.submit("a", "fix")
	l.submit("b", "fix")
	first := l.find(index, Query{Limit: 1})
	server.Stop()
	l.submit("c", "fix")
	l.expect(index, Query{}, "c b a")
	l.expect(index, Query{After: first[0].Key()}, "a")
	server.Restart()
	redistest.Await(t, "the index to be in Redis again", func() error {
		l.expect(index, Query{}, "c b a")
		return client.HGet(t.Context(), newStore(client, l.log.Identity(), l.namespace).hash, entryField("c")).Err()
	})
}
