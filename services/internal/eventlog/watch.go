package eventlog

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// A watcher also reads this often, in case it missed a notice.
const (
	watchPoll = time.Second
	awaitPoll = 5 * time.Second
)

// watcher keeps only the latest notice of a loop, so that it never falls behind.
type watcher struct {
	position atomic.Uint64
	noticed  chan struct{}
}

func (w *watcher) notice(message *nats.Msg) {
	position, _ := strconv.ParseUint(message.Header.Get(jetstream.SequenceHeader), 10, 64)
	for known := w.position.Load(); position > known && !w.position.CompareAndSwap(known, position); {
		known = w.position.Load()
	}
	select {
	case w.noticed <- struct{}{}:
	default:
	}
}

// Watch calls visit with a loop and all its events, at once and after each
// change, until visit returns false or ctx ends. Changes may be merged.
func (l *Log) Watch(ctx context.Context, ref Ref, visit func(*loop.State, []*eventsv1.Event) bool) error {
	w := &watcher{noticed: make(chan struct{}, 1)}
	subscription, err := l.js.Conn().Subscribe("appended"+strings.TrimPrefix(ref.filter(), "loops"), w.notice)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	return l.follow(ctx, ref, w, latest, watchPoll, visit)
}

func (l *Log) follow(ctx context.Context, ref Ref, w *watcher, position uint64, every time.Duration, visit func(*loop.State, []*eventsv1.Event) bool) error {
	poll := time.NewTicker(every)
	defer poll.Stop()
	for seen := uint64(0); ; {
		state, events, err := l.loadThrough(ctx, ref, position)
		if err != nil {
			return err
		}
		if state.Seq > seen && !visit(state, events) {
			return nil
		}
		seen = state.Seq
		select {
		case <-w.noticed:
			position = w.position.Load()
		case <-poll.C:
			position = latest
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Await makes an update, or with no input reads the loop, and then waits up to
// patience until done. It looks again only when a cycle ends, the loop ends or it needs a person, so
// unlike a Watch it costs nothing while work goes on. It returns the last state that it saw.
func (l *Log) Await(ctx context.Context, ref Ref, input loop.Input, patience time.Duration, done func(*loop.State) bool) (state *loop.State, err error) {
	w := &watcher{noticed: make(chan struct{}, 1)}
	if patience > 0 {
		if err := l.turns.add(l.js.Conn(), ref, w); err != nil {
			return nil, err
		}
		defer l.turns.remove(ref, w)
	}
	if input == nil {
		state, err = l.Load(ctx, ref)
	} else {
		state, err = l.Update(ctx, ref, input)
	}
	if err != nil || patience <= 0 || done(state) {
		return state, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = l.follow(waiting, ref, w, 1, awaitPoll, func(now *loop.State, _ []*eventsv1.Event) bool {
		state = now
		return !done(now)
	})
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return l.Load(ctx, ref)
	}
	return state, err
}

// turns shares three subscriptions among all who Await.
type turns struct {
	mu         sync.Mutex
	subscribed int
	watchers   map[Ref]map[*watcher]bool
}

func (t *turns) add(conn *nats.Conn, ref Ref, w *watcher) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for whos := []string{next(loop.Compress), nextPerson, nextEnded}; t.subscribed < len(whos); t.subscribed++ {
		if _, err := conn.Subscribe("appended."+whos[t.subscribed]+".>", t.notice); err != nil {
			return err
		}
	}
	if t.watchers[ref] == nil {
		t.watchers[ref] = map[*watcher]bool{}
	}
	t.watchers[ref][w] = true
	return nil
}

func (t *turns) remove(ref Ref, w *watcher) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.watchers[ref], w); len(t.watchers[ref]) == 0 {
		delete(t.watchers, ref)
	}
}

func (t *turns) notice(message *nats.Msg) {
	ref, _ := refOf(message.Subject) // nobody watches what is no loop
	t.mu.Lock()
	defer t.mu.Unlock()
	for w := range t.watchers[ref] {
		w.notice(message)
	}
}
