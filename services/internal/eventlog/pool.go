package eventlog

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

// Pool names the consumer of some workers' tasks.
type Pool struct {
	Namespace, Name string
}

const poolPrefix = "pool_"

// consumerName is what autoscalers watch. A namespace has no underscore.
func (p Pool) consumerName() string {
	return poolPrefix + p.Namespace + "_" + p.Name
}

func (p Pool) filter() string {
	return "loops." + nextTask + "." + token(p.Name) + "." + token(p.Namespace) + ".*"
}

// Terms are how a pool hands out its tasks.
type Terms struct {
	Lease time.Duration
	// Concurrency is the most tasks that are out at once.
	Concurrency int
	// FromNow leaves out the tasks readied before the pool was first opened.
	FromNow bool
}

// Queue is an open Pool.
type Queue struct {
	conn     *nats.Conn
	consumer *jetstream.ConsumerInfo
}

// Lease is an unacknowledged task message, as the subject that acknowledges it.
// Any process that knows it can renew or end it.
type Lease string

// OpenPool returns a pool's queue, creating it or changing its terms if need be.
func (l *Log) OpenPool(ctx context.Context, pool Pool, terms Terms) (*Queue, error) {
	config := jetstream.ConsumerConfig{
		Durable:       pool.consumerName(),
		FilterSubject: pool.filter(),
		AckWait:       terms.Lease,
		MaxAckPending: terms.Concurrency,
	}
	if terms.FromNow {
		config.DeliverPolicy = jetstream.DeliverNewPolicy
	}
	consumer, err := l.consumer(ctx, config)
	if err != nil {
		return nil, err
	}
	// A running task keeps the lease that it was promised, so a shorter one waits for an idle pool.
	info := consumer.CachedInfo()
	if config = info.Config; info.NumAckPending == 0 || terms.Lease > config.AckWait {
		config.AckWait = terms.Lease
	}
	if config.MaxAckPending = terms.Concurrency; config.AckWait != info.Config.AckWait || config.MaxAckPending != info.Config.MaxAckPending {
		if consumer, err = l.stream.UpdateConsumer(ctx, config); err != nil {
			return nil, err
		}
	}
	return &Queue{l.js.Conn(), consumer.CachedInfo()}, nil
}

// Load is how busy a pool is.
type Load struct {
	Concurrency, Running int
	Waiting              uint64
}

// PoolLoad returns how busy an open pool is.
func (l *Log) PoolLoad(ctx context.Context, pool Pool) (Load, error) {
	consumer, err := l.stream.Consumer(ctx, pool.consumerName())
	if err != nil {
		return Load{}, err
	}
	info := consumer.CachedInfo()
	return Load{info.Config.MaxAckPending, info.NumAckPending, info.NumPending}, nil
}

// Nudge moves a queue that was idle when opened to the log's end. Left far
// behind, its next pull would stall every append while it scanned.
func (q *Queue) Nudge(ctx context.Context) error {
	if info := q.consumer; info.NumPending > 0 || info.NumAckPending > 0 || info.NumWaiting > 0 {
		return nil
	}
	messages, err := broker.Pull(ctx, q.conn, q.consumer, 1, topUpWait)
	for _, message := range messages {
		err = message.Nak()
	}
	return err
}

// ClosePool forgets a pool. Its tasks wait until their loops are resumed.
func (l *Log) ClosePool(ctx context.Context, pool Pool) error {
	l.done.Delete(pool.consumerName())
	if err := l.stream.DeleteConsumer(ctx, pool.consumerName()); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return nil
}

// Pools returns the open pools.
func (l *Log) Pools(ctx context.Context) ([]Pool, error) {
	var pools []Pool
	consumers := l.stream.ConsumerNames(ctx)
	for consumer := range consumers.Name() {
		if both, isPool := strings.CutPrefix(consumer, poolPrefix); isPool {
			namespace, name, _ := strings.Cut(both, "_")
			pools = append(pools, Pool{namespace, name})
		}
	}
	return pools, consumers.Err()
}

// LeaseTime returns how long a lease lasts unless it is renewed.
func (q *Queue) LeaseTime() time.Duration {
	return q.consumer.Config.AckWait
}

// Taken is a task's wake, with its lease.
type Taken struct {
	Wake
	Lease Lease
}

const (
	longestPull = 30 * time.Second
	// topUpWait is for tasks that another dispatcher has taken meanwhile, or that the pool has no room for.
	topUpWait = 10 * time.Millisecond
)

// Take waits for a task until ctx's deadline, and returns it with as many of those behind it as most allows.
func (q *Queue) Take(ctx context.Context, most int) (taken []Taken, err error) {
	if ctx.Err() != nil {
		return nil, nil //nolint:nilerr // no task came in time
	}
	wait := longestPull
	if deadline, ok := ctx.Deadline(); ok {
		// NATS should end the pull first.
		wait = time.Until(deadline) * 9 / 10
	}
	messages, err := broker.Pull(ctx, q.conn, q.consumer, 1, wait)
	if len(messages) == 0 {
		return nil, err
	}
	if about, _ := messages[0].Metadata(); about != nil && about.NumPending > 0 && most > 1 {
		// The next call meets any error again.
		more, _ := broker.Pull(context.WithoutCancel(ctx), q.conn, q.consumer, min(most-1, int(min(about.NumPending, maxGroup))), topUpWait)
		messages = append(messages, more...)
	}
	for _, message := range messages {
		about, unreadable := message.Metadata()
		var wake Wake
		if unreadable == nil {
			wake, unreadable = wakeAt(about.Sequence.Stream, message.Subject, message.Header)
		}
		if unreadable != nil {
			err = errors.Join(err, unreadable, message.Term())
		} else {
			taken = append(taken, Taken{wake, Lease(message.Reply)})
		}
	}
	return taken, err
}

// Renew restarts a lease's clock.
func (l *Log) Renew(lease Lease) error {
	return l.js.Conn().Publish(string(lease), []byte("+WPI"))
}

// Release ends a lease for good.
func (l *Log) Release(lease Lease) error {
	return l.js.Conn().Publish(string(lease), []byte("+ACK"))
}

// GiveBack ends a lease and has its task delivered again.
func (l *Log) GiveBack(lease Lease) error {
	return l.js.Conn().Publish(string(lease), []byte("-NAK"))
}
