// Package books keeps what each loop used and what people decided, beyond the
// log's retention. Entries are copied from the log, and writing one again changes
// nothing: at once by the process that wrote the event, and in case that dies, again when the loop settles.
package books

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	streamName = "books"
	// Kept is how long an entry lasts: a year, and a month to report on it.
	Kept         = 400 * 24 * time.Hour
	writesAtOnce = 16
	lastWrite    = 2 * time.Second
)

// Books are shared by all gateways and dispatchers.
type Books struct {
	js     jetstream.JetStream
	stream jetstream.Stream

	// flushing is held while entries that were owed are written.
	flushing sync.Mutex
	wake     chan struct{}
	mu       sync.Mutex
	// owed are by subject.
	owed   map[string]proto.Message
	totals map[string]*total
}

// Open creates the stream if it is missing, and has the books hear of what this process writes to log.
func Open(ctx context.Context, js jetstream.JetStream, replicas int, log *eventlog.Log) (*Books, error) {
	stream, err := queue.Stream(ctx, js, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{"books.>"}, Replicas: replicas, MaxMsgsPerSubject: 1, MaxAge: Kept, AllowDirect: true,
	})
	if err != nil {
		return nil, err
	}
	b := &Books{js: js, stream: stream, wake: make(chan struct{}, 1), owed: map[string]proto.Message{}, totals: map[string]*total{}}
	log.Observe(b.observe)
	return b, nil
}

func usageSubject(namespace, month, key string) string {
	return "books.usage." + namespace + "." + month + "." + key
}

func actionSubject(namespace, key string) string { return "books.actions." + namespace + "." + key }

func entries(ref eventlog.Ref, state *loop.State, events []*eventsv1.Event, spent bool) map[string]proto.Message {
	all := map[string]proto.Message{}
	for month := range state.Monthly {
		if spending := Spending(ref.ID, state, month); spent && spending != nil {
			all[usageSubject(ref.Namespace, month, loopKey(ref.ID, state))] = spending
		}
	}
	for _, action := range Actions(ref.ID, events) {
		all[actionSubject(ref.Namespace, action.GetId())] = action
	}
	return all
}

func (b *Books) observe(_ context.Context, appended eventlog.Appended) {
	fresh := entries(appended.Ref, appended.After, appended.Events(), appended.Before.Usage != appended.After.Usage)
	if len(fresh) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for subject, entry := range fresh {
		b.owed[subject] = entry
		if spending, is := entry.(*servicev1.Loop); is {
			b.totals[appended.Ref.Namespace].count(subject, spending)
		}
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Run writes what this process owes, until ctx ends.
func (b *Books) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWrite)
			defer cancel()
			return b.flush(ctx)
		case <-b.wake:
		}
		for err := b.flush(ctx); err != nil && sleep.For(ctx, time.Second); err = b.flush(ctx) {
			slog.WarnContext(ctx, "usage or an action could not be recorded yet", "error", err)
		}
	}
}

func (b *Books) flush(ctx context.Context) error {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	b.mu.Lock()
	taken := b.owed
	b.owed = map[string]proto.Message{}
	b.mu.Unlock()
	err := b.writeAll(ctx, taken)
	b.mu.Lock()
	defer b.mu.Unlock()
	for subject, entry := range taken {
		if err != nil && b.owed[subject] == nil {
			b.owed[subject] = entry
		}
	}
	return err
}

// Settle writes whatever of a loop's entries is missing.
func (b *Books) Settle(ctx context.Context, settled eventlog.Settled) error {
	return b.writeAll(ctx, entries(settled.Ref, settled.State, settled.History, true))
}

// Record writes an action that belongs to no loop.
func (b *Books) Record(ctx context.Context, namespace string, action *servicev1.Action) error {
	return b.write(ctx, actionSubject(namespace, action.GetId()), action)
}

// Once calls do unless that has succeeded under this key before. Two processes may do it at the same moment.
func (b *Books) Once(ctx context.Context, key string, do func() error) error {
	subject := "books.done." + key
	if _, err := b.stream.GetLastMsgForSubject(ctx, subject); !errors.Is(err, jetstream.ErrMsgNotFound) {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	_, err := b.js.Publish(ctx, subject, []byte("done"))
	return err
}

func (b *Books) writeAll(ctx context.Context, all map[string]proto.Message) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writesAtOnce)
	for subject, entry := range all {
		group.Go(func() error { return b.write(ctx, subject, entry) })
	}
	return group.Wait()
}

// write never puts an older entry in the place of a newer.
func (b *Books) write(ctx context.Context, subject string, entry proto.Message) error {
	body, err := proto.Marshal(entry)
	if err != nil {
		return err
	}
	for {
		var position uint64
		if stored, err := b.stream.GetLastMsgForSubject(ctx, subject); err == nil {
			spending, changes := entry.(*servicev1.Loop)
			if earlier := (&servicev1.Loop{}); !changes || proto.Unmarshal(stored.Data, earlier) == nil &&
				(earlier.GetSeq() >= spending.GetSeq() || proto.Equal(earlier.GetUsage(), spending.GetUsage()) && earlier.GetPipeline() == spending.GetPipeline()) {
				return nil
			}
			position = stored.Sequence
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		if _, err := b.js.Publish(ctx, subject, body, jetstream.WithExpectLastSequencePerSubject(position)); !broker.Raced(err) || !sleep.For(ctx, 5*time.Millisecond) {
			return err
		}
	}
}
