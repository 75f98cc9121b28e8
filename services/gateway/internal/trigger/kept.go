package trigger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
)

const (
	bucketName = "deliveries"
	keptFor    = 30 * 24 * time.Hour
	mostListed = 1000
	// A payload has a key of its own, so that a list need not read it.
	failedKey, payloadKey = "failed", "payload"
)

// Named is a delivery, or a request about one.
type Named interface {
	GetTrigger() string
	GetId() string
}

func keyOf(kind, namespace string, delivery Named) string {
	return kind + "." + namespace + "." + books.Key(delivery.GetTrigger(), delivery.GetId())
}

func (t Triggers) bucket(ctx context.Context) (jetstream.KeyValue, error) {
	return queue.Bucket(ctx, t.JetStream, jetstream.KeyValueConfig{Bucket: bucketName, TTL: keptFor, Replicas: t.Replicas})
}

func (t Triggers) keep(ctx context.Context, namespace string, delivery *servicev1.Delivery, why string) error {
	bucket, err := t.bucket(ctx)
	if err != nil {
		return err
	}
	about := proto.CloneOf(delivery)
	about.Payload, about.Failure = nil, books.Brief(why)
	body, err := proto.Marshal(about)
	if err == nil {
		// One byte over the limit shows that it was cut.
		_, err = bucket.Put(ctx, keyOf(payloadKey, namespace, delivery), delivery.GetPayload()[:min(len(delivery.GetPayload()), maxPayload+1)])
	}
	if err == nil {
		_, err = bucket.Put(ctx, keyOf(failedKey, namespace, delivery), body)
	}
	return err
}

// Kept returns a failed delivery with its payload.
func (t Triggers) Kept(ctx context.Context, namespace string, named Named) (*servicev1.Delivery, error) {
	bucket, err := t.bucket(ctx)
	var about, payload jetstream.KeyValueEntry
	if err == nil {
		about, err = bucket.Get(ctx, keyOf(failedKey, namespace, named))
	}
	if err == nil {
		payload, err = bucket.Get(ctx, keyOf(payloadKey, namespace, named))
	}
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, status.Errorf(codes.NotFound, "the trigger %.70q has no failed delivery %.200q; `agentloop triggers` lists them", named.GetTrigger(), named.GetId())
	} else if err != nil {
		return nil, err
	}
	delivery := &servicev1.Delivery{}
	err = proto.Unmarshal(about.Value(), delivery)
	delivery.Payload = payload.Value()
	return delivery, err
}

// Drop forgets a delivery's failure, if it had one.
func (t Triggers) Drop(ctx context.Context, namespace string, named Named) error {
	bucket, err := t.bucket(ctx)
	if err == nil {
		_, err = bucket.Get(ctx, keyOf(failedKey, namespace, named))
	}
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(bucket.Delete(ctx, keyOf(failedKey, namespace, named)), bucket.Delete(ctx, keyOf(payloadKey, namespace, named)))
}

// Failed returns the newest of a namespace's failed deliveries, without their payloads.
func (t Triggers) Failed(ctx context.Context, namespace string) (failed []*servicev1.Delivery, err error) {
	bucket, err := t.bucket(ctx)
	if err != nil {
		return nil, err
	}
	watcher, err := bucket.Watch(ctx, failedKey+"."+namespace+".*", jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer watcher.Stop() //nolint:errcheck // the server drops an idle watcher anyway
	for entry := range watcher.Updates() {
		if entry == nil {
			break
		}
		delivery := &servicev1.Delivery{}
		if err := proto.Unmarshal(entry.Value(), delivery); err != nil {
			return nil, err
		}
		failed = append(failed, delivery)
	}
	slices.SortFunc(failed, func(a, b *servicev1.Delivery) int {
		return b.GetReceivedAt().AsTime().Compare(a.GetReceivedAt().AsTime())
	})
	return failed[:min(len(failed), mostListed)], ctx.Err()
}
