// Package trigger starts loops from GitHub's webhooks and from messages in NATS. A delivery
// is stored before it is acknowledged, and then either starts its loop or is kept with the reason why not.
package trigger

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/notify"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	// maxPayload leaves room for the rest of a delivery within NATS's default 1 MiB.
	maxPayload    = 900 << 10
	conditionTime = 5 * time.Second
	// A repository that cannot be fetched is tried this often, over 11 minutes.
	mostFetches   = 6
	startedAtOnce = 16
)

// Triggers is one of any number.
type Triggers struct {
	JetStream jetstream.JetStream
	Replicas  int
	Tenants   *tenancy.Directory
	Notifier  notify.Notifier
	// Submit starts a loop in the name of by, unless by has started one with that ID. Its errors have gRPC's codes.
	Submit func(ctx context.Context, by string, request *servicev1.SubmitRequest) error
	// Unread holds why a trigger's source could not be opened, under its Path.
	Unread *sync.Map
}

// Problem says why this process cannot read a trigger's deliveries, if it cannot.
func (t Triggers) Problem(namespace, name string) string {
	if err, _ := t.Unread.Load(Path(namespace, name)); err != nil {
		return rpc.Text(fmt.Sprint(err))
	}
	return ""
}

// Run takes the deliveries of every declared trigger, until ctx ends.
func (t Triggers) Run(ctx context.Context) {
	t.Tenants.While(ctx, func(namespace *tenancy.Namespace) map[string]func(context.Context) {
		jobs := map[string]func(context.Context){}
		for name, trigger := range namespace.Triggers {
			var from source = inbox{t, namespace.Name, name}
			if trigger.Subject != "" {
				from = subscription{t, namespace.Name, name, trigger.Subject}
			}
			open := func(ctx context.Context) (jetstream.Consumer, error) {
				consumer, err := from.open(ctx)
				if ctx.Err() == nil {
					t.Unread.Store(Path(namespace.Name, name), err)
				}
				return consumer, err
			}
			jobs[name+" "+trigger.Subject] = func(ctx context.Context) {
				queue.Work(ctx, "the trigger "+namespace.Name+"/"+name, open, startedAtOnce, func(ctx context.Context, message jetstream.Msg, about *jetstream.MsgMetadata) time.Duration {
					return t.handle(ctx, namespace.Name, from.delivery(message, about), about.NumDelivered)
				})
			}
		}
		return jobs
	})
}

type source interface {
	open(context.Context) (jetstream.Consumer, error)
	delivery(jetstream.Msg, *jetstream.MsgMetadata) *servicev1.Delivery
}

func (t Triggers) find(namespace, name string) *tenancy.Trigger {
	if declared := t.Tenants.Namespace(namespace); declared != nil {
		return declared.Triggers[name]
	}
	return nil
}

func (t Triggers) handle(ctx context.Context, namespace string, delivery *servicev1.Delivery, try uint64) (again time.Duration) {
	_, err := t.start(ctx, namespace, delivery)
	// Waiting here for the namespace's rate spends no try.
	for wait := rpc.RetryDelay(err); wait > 0 && sleep.For(ctx, wait); wait = rpc.RetryDelay(err) {
		_, err = t.start(ctx, namespace, delivery)
	}
	attrs := []any{"namespace", namespace, "trigger", delivery.GetTrigger(), "delivery", delivery.GetId()}
	switch code := status.Code(err); {
	case err == nil:
		err = t.Drop(ctx, namespace, delivery)
	case code == codes.FailedPrecondition && try < mostFetches:
		again = 2 * time.Second << (2 * (try - 1))
		err = t.keep(ctx, namespace, delivery, status.Convert(err).Message()+"; it will be tried again")
	case refused(err):
		why := status.Convert(err).Message()
		slog.ErrorContext(ctx, "a delivery started no loop, and is kept", append(attrs, "cause", why)...)
		if err = t.keep(ctx, namespace, delivery, why); err == nil {
			err = t.Notifier.Post(ctx, notify.Notice{
				ID: books.Key(namespace, delivery.GetTrigger(), delivery.GetId(), why), Type: tenancy.TriggerFailed, Timestamp: time.Now(),
				Data: notify.Data{Namespace: namespace, Trigger: delivery.GetTrigger(), Delivery: delivery.GetId(), Detail: books.Brief(why)},
			})
		}
	}
	if err != nil {
		slog.WarnContext(ctx, "a delivery will be tried again", append(attrs, "error", err)...)
		return time.Second << min(try, 6)
	}
	return again
}

// refused tells a delivery that is at fault from a system that is.
func refused(err error) bool {
	code := status.Code(err)
	return code == codes.InvalidArgument || code == codes.AlreadyExists || code == codes.FailedPrecondition
}

// start returns no ID for a delivery that the trigger passes over.
func (t Triggers) start(ctx context.Context, namespace string, delivery *servicev1.Delivery) (id string, err error) {
	trigger := t.find(namespace, delivery.GetTrigger())
	if trigger == nil {
		return "", status.Errorf(codes.NotFound, "the namespace no longer has the trigger %q; declare it again", delivery.GetTrigger())
	}
	if len(delivery.GetPayload()) > maxPayload {
		return "", status.Errorf(codes.InvalidArgument, "the payload is over %d bytes, and only its start is kept; send less", maxPayload)
	}
	wanted, err := wants(ctx, trigger, delivery)
	if ctx.Err() != nil || err == nil && !wanted {
		return "", ctx.Err()
	}
	var request *servicev1.SubmitRequest
	if err == nil {
		request, err = trigger.Request(delivery)
	}
	if err != nil {
		return "", status.Error(codes.InvalidArgument, rpc.Text(err.Error()))
	}
	request.Namespace, request.Pipeline, request.Pool, request.Labels["trigger"] = namespace, trigger.Pipeline, trigger.Pool, trigger.Name
	return request.GetId(), t.Submit(telemetry.WithTraceparent(ctx, delivery.GetTraceparent()), "trigger:"+trigger.Name, request)
}

func wants(ctx context.Context, trigger *tenancy.Trigger, delivery *servicev1.Delivery) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, conditionTime)
	defer cancel()
	wanted, err := trigger.Wants(ctx, delivery)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("when: it takes over %s; make it simpler", conditionTime)
	}
	return wanted, err
}

// Retry maps a kept delivery by its trigger as that is now.
func (t Triggers) Retry(ctx context.Context, namespace string, delivery *servicev1.Delivery) (id string, err error) {
	switch id, err = t.start(ctx, namespace, delivery); {
	case err == nil:
		return id, t.Drop(ctx, namespace, delivery)
	case refused(err):
		if err := t.keep(ctx, namespace, delivery, status.Convert(err).Message()); err != nil {
			return "", err
		}
	}
	return "", err
}
