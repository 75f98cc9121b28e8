// Package eventlog keeps every loop's events in one JetStream stream, which is
// also the queue: a message's subject names who acts next, so one write both
// records a fact and schedules what follows.
package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
)

// StreamName is the stream that holds the log.
const StreamName = "loops"

const (
	// formatKey, in the stream's metadata, speaks for every stream of the account.
	formatKey = "agentloop.format"
	// Each namespace has a consumer for every service and pool. NATS allows 1,000 unless told.
	maxConsumers = 100_000
	// maxLag bounds the wait for a follower to have what its leader has.
	maxLag = 5 * time.Second
)

// Ref names a loop.
type Ref struct {
	Namespace, ID string
}

// Log reads and appends. The services of one process share one, so that each
// loop is cached once and has one append in flight.
type Log struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	blobs  *blob.Buckets
	cache  *cache
	// replicated says that a read may reach a follower that is behind.
	replicated bool
	// declared holds the namespaces known to be in the stream.
	declared sync.Map
	// done holds, by consumer, a position through which it has had all acknowledged.
	done sync.Map
	// stalled holds, by consumer, why it delivers nothing now.
	stalled   sync.Map
	observers []Observer
	grouper   grouper
	turns     turns
}

// Open creates the stream if it is missing.
func Open(ctx context.Context, js jetstream.JetStream, blobs *blob.Buckets, replicas int) (*Log, error) {
	stream, err := js.Stream(ctx, StreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// No MaxAge, ever: it would delete the head of a waiting loop.
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name:               StreamName,
			Subjects:           []string{"loops.>", "timers.>", namespacePrefix + "*"},
			Replicas:           replicas,
			Metadata:           map[string]string{formatKey: strconv.Itoa(storeformat.Current)},
			MaxConsumers:       maxConsumers,
			AllowDirect:        true,
			AllowAtomicPublish: true,
			AllowMsgSchedules:  true,
			RePublish:          &jetstream.RePublish{Source: "loops.>", Destination: "appended.>", HeadersOnly: true},
		})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the event log: %w", err)
	}
	if err := storeformat.Check("the stream "+StreamName, stream.CachedInfo().Config.Metadata[formatKey]); err != nil {
		return nil, err
	}
	cache := newCache()
	_, err = js.Conn().Subscribe(trimmedNotice, func(*nats.Msg) { cache.purge() })
	return &Log{
		js: js, stream: stream, blobs: blobs, cache: cache, replicated: stream.CachedInfo().Config.Replicas > 1,
		grouper: grouper{js: js}, turns: turns{watchers: map[Ref]map[*watcher]bool{}},
	}, err
}

// latest is a position past every message.
const latest = ^uint64(0)

// Load returns a loop as it is now, or loop.ErrNotFound.
func (l *Log) Load(ctx context.Context, ref Ref) (*loop.State, error) {
	state, _, err := l.loadThrough(ctx, ref, latest)
	return state, err
}

// loadThrough reads nothing if the cache has reached that position of the stream.
func (l *Log) loadThrough(ctx context.Context, ref Ref, position uint64) (*loop.State, []*eventsv1.Event, error) {
	entry := l.cache.entry(ref)
	behind := func(k *known) bool { return k.head < position && (position != latest || !k.state.Ended()) }
	if behind(entry.shown.Load()) {
		entry.turn <- struct{}{}
		defer func() { <-entry.turn }()
		if behind(&entry.known) {
			if err := l.catchUp(ctx, ref, entry, position); err != nil {
				return nil, nil, err
			}
		}
	}
	shown := entry.shown.Load()
	if !shown.state.Exists() {
		return nil, nil, loop.ErrNotFound
	}
	return shown.state, shown.events, nil
}

// catchUp reads at least through one of the loop's messages. Without that, a
// follower that is behind would make an open step look closed.
func (l *Log) catchUp(ctx context.Context, ref Ref, entry *cached, position uint64) (err error) {
	if !l.replicated {
		return l.readTail(ctx, ref, entry)
	}
	if position == latest {
		if position, err = l.leadersHead(ctx, ref.filter()); err != nil {
			return err
		}
	}
	for giveUp, pause := time.Now().Add(maxLag), time.Duration(0); entry.head < position; pause = min(2*pause+time.Millisecond, maxLag/50) {
		if time.Now().After(giveUp) {
			return fmt.Errorf("reading the event log: %w", broker.ErrBehind)
		}
		if time.Sleep(pause); pause > 0 {
			// The message may have expired.
			if head, err := l.leadersHead(ctx, ref.filter()); err == nil {
				position = min(position, head)
			}
		}
		if err := l.readTail(ctx, ref, entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) readTail(ctx context.Context, ref Ref, entry *cached) error {
	events, folded := entry.events, len(entry.events)
	head, err := l.readTransitions(ctx, ref.filter(), entry.head, func(transition Transition) error {
		before := len(events)
		// A history replaces the events, and so does a new loop with the ID of an expired one.
		if events = extended(events, transition); len(events) != before+len(transition.Events) || len(transition.History) > 0 {
			folded = 0
		}
		return nil
	})
	if err != nil || head == entry.head {
		return err
	}
	from := entry.state
	if folded == 0 {
		from = &loop.State{}
	}
	entry.advance(head, events, loop.Replay(from, events[folded:]))
	l.settleDoubts(ctx, ref, entry)
	l.cache.retire(ref, entry)
	return nil
}

// extended returns a loop's events after a transition, or none if a trim has taken its start.
func extended(events []*eventsv1.Event, transition Transition) []*eventsv1.Event {
	switch more := transition.Events; {
	case len(transition.History) > 0:
		return transition.History
	case len(more) == 0:
		return events
	case more[0].GetSeq() == 1:
		return more
	case more[0].GetSeq() == uint64(len(events))+1:
		return append(events, more...)
	}
	return nil
}
