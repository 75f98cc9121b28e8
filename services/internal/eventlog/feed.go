package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	// A feed holds this much of the log ahead of its reader.
	feedBytes = 4 << 20
	// The server drops the consumer of a feed that has gone after this long.
	feedLinger = 30 * time.Second
)

// Transition is the events that one write added to a loop.
type Transition struct {
	Ref Ref
	// Position is its place in the log. Positions grow, with gaps.
	Position uint64
	// Events are none in a message that only wakes a further step.
	Events []*eventsv1.Event
	// History repeats all the loop's events, in a message that carries them past a trim.
	History []*eventsv1.Event
	spilled *eventsv1.Blob
}

func (l *Log) transition(ctx context.Context, subject string, position uint64, body []byte) (Transition, error) {
	ref, err := refOf(subject)
	if err != nil {
		return Transition{}, err
	}
	entry, err := l.decode(ctx, ref.Namespace, body)
	return Transition{Ref: ref, Position: position, Events: entry.GetEvents(), History: entry.GetHistory(), spilled: entry.GetSpilled()}, err
}

func namespaceFilter(namespace string) string {
	return "loops.*.*." + token(namespace) + ".*"
}

// Identity tells this log from another, and from one that was deleted.
func (l *Log) Identity() string {
	return strconv.FormatInt(l.stream.CachedInfo().Created.UnixMicro(), 36)
}

// Head returns the position of a namespace's last transition, or zero.
func (l *Log) Head(ctx context.Context, namespace string) (uint64, error) {
	return l.leadersHead(ctx, namespaceFilter(namespace))
}

// Start returns the first position that the log may still hold, or one. It changes with each trim.
func (l *Log) Start(ctx context.Context) (uint64, error) {
	stream, err := l.js.Stream(ctx, StreamName)
	if err != nil {
		return 0, fmt.Errorf("reading the event log: %w", err)
	}
	return max(1, stream.CachedInfo().State.FirstSeq), nil
}

// LoadAt returns a loop as of one of its transitions, or later. It reads nothing if the cache is that far.
func (l *Log) LoadAt(ctx context.Context, ref Ref, position uint64) (*loop.State, error) {
	state, _, err := l.loadThrough(ctx, ref, position)
	return state, err
}

// Scan gives visit a namespace's transitions after one position, at least through another.
func (l *Log) Scan(ctx context.Context, namespace string, after, through uint64, visit func(Transition) error) error {
	for giveUp := time.Now().Add(maxLag); after < through; {
		reached, err := l.readTransitions(ctx, namespaceFilter(namespace), after, visit)
		switch {
		case err != nil:
			return err
		case reached > after:
			after, giveUp = reached, time.Now().Add(maxLag)
		case time.Now().After(giveUp):
			return fmt.Errorf("reading the event log: %w", broker.ErrBehind)
		default:
			// A follower answered that lacks the rest, or the rest has expired.
			time.Sleep(maxLag / 500)
			if head, err := l.Head(ctx, namespace); err == nil {
				through = min(through, head)
			}
		}
	}
	return nil
}

// Feed reads a namespace's transitions in order, each once.
type Feed struct {
	log      *Log
	consumer jetstream.Consumer
	messages jetstream.MessagesContext
}

// OpenFeed starts a feed after a position. The caller closes it.
func (l *Log) OpenFeed(ctx context.Context, namespace string, after uint64) (*Feed, error) {
	return l.openFeed(ctx, namespaceFilter(namespace), after, false)
}

func (l *Log) openFeed(ctx context.Context, filter string, after uint64, headersOnly bool) (*Feed, error) {
	consumer, err := l.js.OrderedConsumer(ctx, StreamName, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{filter}, HeadersOnly: headersOnly,
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
		// After that the reader gets an error, and comes back with its position.
		InactiveThreshold: feedLinger, MaxResetAttempts: 3,
	})
	if err != nil {
		return nil, fmt.Errorf("opening a feed of the event log: %w", err)
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(feedBytes), jetstream.PullExpiry(4*time.Second), jetstream.PullHeartbeat(2*time.Second))
	if err != nil {
		return nil, fmt.Errorf("opening a feed of the event log: %w", err)
	}
	return &Feed{log: l, consumer: consumer, messages: messages}, nil
}

// ErrIdle says that a feed had nothing within the time given. It may be read again.
var ErrIdle = errors.New("the event log sent nothing in time")

// Next returns the next transition, or ErrIdle once patience has run out.
func (f *Feed) Next(ctx context.Context, patience time.Duration) (Transition, error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	message, err := f.messages.Next(jetstream.NextContext(waiting))
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Transition{}, ctx.Err()
	case waiting.Err() != nil, errors.Is(err, nats.ErrTimeout):
		return Transition{}, ErrIdle
	default:
		return Transition{}, fmt.Errorf("reading the event log: %w", err)
	}
	about, err := message.Metadata()
	if err != nil {
		return Transition{}, err
	}
	return f.log.transition(ctx, message.Subject(), about.Sequence.Stream, message.Data())
}

// Close frees the feed's consumer at once, since a stream may have only so many.
func (f *Feed) Close(ctx context.Context) {
	f.messages.Stop()
	if info := f.consumer.CachedInfo(); info != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = f.log.js.DeleteConsumer(ctx, StreamName, info.Name) // it expires anyway
	}
}
