package blob

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const bucketPrefix = "artifacts-"

// Buckets keeps each namespace's blobs in a JetStream object store of its own.
type Buckets struct {
	js       jetstream.JetStream
	replicas int
	// fresh is how old a blob may be and still be reused without a write.
	fresh time.Duration

	mu   sync.Mutex
	open map[string]*objects
	// A second upload of one object waits for the first, and then has nothing to do.
	uploading sync.Map
}

// NewBuckets returns Buckets that are created when first used.
func NewBuckets(js jetstream.JetStream, replicas int) *Buckets {
	return &Buckets{js: js, replicas: replicas, fresh: time.Minute, open: map[string]*objects{}}
}

// Backend returns a namespace's bucket.
func (b *Buckets) Backend(namespace string) Backend {
	return bucket{b, namespace}
}

// Store returns a Store over a namespace's bucket.
func (b *Buckets) Store(namespace string) *Store {
	return NewStore(b.Backend(namespace))
}

type bucket struct {
	all       *Buckets
	namespace string
}

// objects is an open bucket, with the stream that holds it.
type objects struct {
	jetstream.ObjectStore
	stream jetstream.Stream
}

func (b bucket) objects(ctx context.Context) (*objects, error) {
	b.all.mu.Lock()
	defer b.all.mu.Unlock()
	if objects, ok := b.all.open[b.namespace]; ok {
		return objects, nil
	}
	store, err := b.all.openBucket(ctx, bucketPrefix+b.namespace)
	if err != nil {
		return nil, err
	}
	stream, err := b.all.js.Stream(ctx, "OBJ_"+bucketPrefix+b.namespace)
	if err != nil {
		return nil, err
	}
	b.all.open[b.namespace] = &objects{store, stream}
	return b.all.open[b.namespace], nil
}

func (b *Buckets) openBucket(ctx context.Context, name string) (jetstream.ObjectStore, error) {
	objects, err := b.js.ObjectStore(ctx, name)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		objects, err = b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name, Replicas: b.replicas})
	}
	if b.replicas == 1 || err != nil && !errors.Is(err, jetstream.ErrBucketExists) {
		return objects, err
	}
	// A direct get may reach a follower, which would deny a blob that was just stored.
	stream, err := b.js.Stream(ctx, "OBJ_"+name)
	if err != nil {
		return nil, err
	}
	if config := stream.CachedInfo().Config; config.AllowDirect {
		config.AllowDirect = false
		if _, err := b.js.UpdateStream(ctx, config); err != nil {
			return nil, err
		}
	}
	return b.js.ObjectStore(ctx, name)
}

func (b bucket) Has(ctx context.Context, sha256 string) (bool, error) {
	objects, err := b.objects(ctx)
	if err != nil {
		return false, err
	}
	info, err := b.info(ctx, objects, sha256)
	// Whoever asks is about to name the blob in the log, so a sweep must see it as new.
	if err == nil && time.Since(info.ModTime) > b.all.fresh {
		if err = objects.UpdateMeta(ctx, sha256, info.ObjectMeta); errors.Is(err, jetstream.ErrUpdateMetaDeleted) {
			return false, nil
		}
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (b bucket) Put(ctx context.Context, blob *eventsv1.Blob, content io.Reader) error {
	key, done := b.namespace+"/"+blob.GetSha256(), make(chan struct{})
	for {
		other, busy := b.all.uploading.LoadOrStore(key, done)
		if !busy {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer close(done)
	defer b.all.uploading.Delete(key)
	if present, err := b.Has(ctx, blob.GetSha256()); err != nil || present {
		return err
	}
	return b.upload(ctx, blob, content)
}
