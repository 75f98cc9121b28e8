package eventlog

import (
	"context"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Pool names the consumer of some workers' tasks.
type Pool struct {
	Namespace, Name string
}

const poolPrefix = "pool-"

func (p Pool) consumerName() string {
	return poolPrefix + hex.EncodeToString([]byte(p.Namespace+"/"+p.Name))
}

// Queue is an open Pool.
type Queue struct {
	consumer jetstream.Consumer
}

// Lease is an unacknowledged task message, as the subject that acknowledges it.
// Any process that knows it can renew or end it.
type Lease string

// OpenPool returns a pool's queue. A new one starts at the log's end.
func (l *Log) OpenPool(ctx context.Context, pool Pool, lease time.Duration) (*Queue, error) {
	consumer, err := l.consumer(ctx, jetstream.ConsumerConfig{
		Durable:       pool.consumerName(),
		FilterSubject: "loops." + nextTask + "." + token(pool.Name) + "." + token(pool.Namespace) + ".*",
		DeliverPolicy: jetstream.DeliverNewPolicy,
		AckWait:       lease,
	})
	return &Queue{consumer}, err
}

// ClosePool forgets a pool. Its tasks wait until their loops are resumed.
func (l *Log) ClosePool(ctx context.Context, pool Pool) error {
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
		encoded, isPool := strings.CutPrefix(consumer, poolPrefix)
		if decoded, err := hex.DecodeString(encoded); isPool && err == nil {
			namespace, name, _ := strings.Cut(string(decoded), "/")
			pools = append(pools, Pool{namespace, name})
		}
	}
	return pools, consumers.Err()
}

// LeaseTime returns how long a lease lasts unless it is renewed.
func (q *Queue) LeaseTime() time.Duration {
	return q.consumer.CachedInfo().Config.AckWait
}

// Take waits for one task until ctx ends. The lease is empty if none came.
func (q *Queue) Take(ctx context.Context) (Wake, Lease, error) {
	message, err := q.consumer.Next(jetstream.FetchContext(ctx))
	if err != nil {
		if ctx.Err() != nil || errors.Is(err, nats.ErrTimeout) {
			err = nil
		}
		return Wake{}, "", err
	}
	wake, err := wakeOf(message)
	if err != nil {
		return Wake{}, "", errors.Join(err, message.Term())
	}
	return wake, Lease(message.Reply()), nil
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
