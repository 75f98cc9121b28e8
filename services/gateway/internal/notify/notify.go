// Package notify tells the addresses that an operator lists of a namespace's events, by Standard Webhooks.
// A notice waits in a JetStream work queue until its endpoint has taken it.
package notify

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	// triedFor is how long an endpoint has to take a notice.
	triedFor = 72 * time.Hour
	// mostWaiting notices of one endpoint may be between tries. Others queue behind them.
	mostWaiting = 10_000
	sentAtOnce  = 8
)

// Notifier is one of any number.
type Notifier struct {
	JetStream jetstream.JetStream
	Replicas  int
	Tenants   *tenancy.Directory
}

func (n Notifier) outbox(ctx context.Context) (jetstream.Stream, error) {
	return queue.Stream(ctx, n.JetStream, jetstream.StreamConfig{
		Name: "outbox", Subjects: []string{"outbox.>"}, Replicas: n.Replicas, Retention: jetstream.WorkQueuePolicy, MaxAge: 2 * triedFor, Duplicates: 10 * time.Minute,
	})
}

// Listens reports whether a namespace has any endpoint.
func (n Notifier) Listens(name string) bool {
	namespace := n.Tenants.Namespace(name)
	return namespace != nil && len(namespace.Endpoints) > 0
}

// Post queues a notice for each endpoint that wants it.
func (n Notifier) Post(ctx context.Context, notice Notice) error {
	namespace := n.Tenants.Namespace(notice.Data.Namespace)
	if namespace == nil || time.Since(notice.Timestamp) > triedFor {
		return nil
	}
	notice.Timestamp = notice.Timestamp.UTC()
	body, err := json.Marshal(notice)
	for name, endpoint := range namespace.Endpoints {
		if err == nil && slices.Contains(endpoint.Events, notice.Type) {
			_, err = n.JetStream.Publish(ctx, "outbox."+namespace.Name+"."+name, body, jetstream.WithMsgID("msg_"+notice.ID+"_"+name))
		}
	}
	return err
}

// Run sends what is queued, until ctx ends. Each endpoint has a consumer, so none waits for another.
func (n Notifier) Run(ctx context.Context) {
	n.Tenants.While(ctx, func(namespace *tenancy.Namespace) map[string]func(context.Context) {
		jobs := map[string]func(context.Context){}
		for name := range namespace.Endpoints {
			open := func(ctx context.Context) (jetstream.Consumer, error) {
				stream, err := n.outbox(ctx)
				if err != nil {
					return nil, err
				}
				return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
					Durable: namespace.Name + "_" + name, FilterSubject: "outbox." + namespace.Name + "." + name, AckWait: queue.Lease, MaxAckPending: mostWaiting,
				})
			}
			jobs[name] = func(ctx context.Context) {
				queue.Work(ctx, "the queue of notification "+namespace.Name+"/"+name, open, sentAtOnce, sender{n.Tenants, namespace.Name, name}.handle)
			}
		}
		return jobs
	})
}
