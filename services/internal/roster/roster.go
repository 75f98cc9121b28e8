// Package roster remembers which workers were heard from lately. Nothing but
// lists depends on it.
package roster

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
)

// Roster is shared by all gateways and dispatchers. A nil one is empty.
type Roster struct {
	bucket jetstream.KeyValue
	// silence is how long a worker stays listed without a word.
	silence time.Duration
}

// Open returns the roster of workers that announce themselves twice a lease.
func Open(ctx context.Context, js jetstream.JetStream, replicas int, lease time.Duration) (*Roster, error) {
	bucket, err := queue.Bucket(ctx, js, jetstream.KeyValueConfig{Bucket: "workers", TTL: time.Hour, Replicas: replicas})
	return &Roster{bucket, 2 * lease}, err
}

// Lag is how old a live worker's word of itself can be.
func (r *Roster) Lag() time.Duration {
	if r == nil {
		return 0
	}
	return r.silence / 2
}

func key(pool eventlog.Pool, worker string) string {
	return pool.Namespace + "." + pool.Name + "." + hex.EncodeToString([]byte(worker))
}

// Note records what a worker says of itself.
func (r *Roster) Note(ctx context.Context, pool eventlog.Pool, worker *servicev1.Worker) error {
	if r == nil || worker.GetName() == "" {
		return nil
	}
	body, err := proto.Marshal(worker)
	if err == nil {
		_, err = r.bucket.Put(ctx, key(pool, worker.GetName()), body)
	}
	return err
}

// Strike removes a worker.
func (r *Roster) Strike(ctx context.Context, pool eventlog.Pool, worker string) error {
	if r == nil || worker == "" {
		return nil
	}
	return r.bucket.Delete(ctx, key(pool, worker))
}

// Workers returns a namespace's workers by pool, in the order of their names.
func (r *Roster) Workers(ctx context.Context, namespace string) (map[string][]*servicev1.Worker, error) {
	found, err := r.find(ctx, namespace+".>")
	byName := map[string][]*servicev1.Worker{}
	for pool, workers := range found {
		byName[pool.Name] = workers
	}
	return byName, err
}

// All returns the workers of every namespace.
func (r *Roster) All(ctx context.Context) (map[eventlog.Pool][]*servicev1.Worker, error) {
	return r.find(ctx, ">")
}

func (r *Roster) find(ctx context.Context, keys string) (map[eventlog.Pool][]*servicev1.Worker, error) {
	if r == nil {
		return nil, nil
	}
	watcher, err := r.bucket.Watch(ctx, keys, jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer watcher.Stop() //nolint:errcheck // the server drops an idle watcher anyway
	byPool := map[eventlog.Pool][]*servicev1.Worker{}
	for entry := range watcher.Updates() {
		if entry == nil {
			break
		}
		var worker servicev1.Worker
		if time.Since(entry.Created()) < r.silence && proto.Unmarshal(entry.Value(), &worker) == nil {
			tokens := strings.Split(entry.Key(), ".")
			pool := eventlog.Pool{Namespace: tokens[0], Name: tokens[1]}
			byPool[pool] = append(byPool[pool], &worker)
		}
	}
	for _, workers := range byPool {
		slices.SortFunc(workers, func(a, b *servicev1.Worker) int { return strings.Compare(a.GetName(), b.GetName()) })
	}
	return byPool, ctx.Err()
}
