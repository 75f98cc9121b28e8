package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/notify"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/trigger"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/unattended"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const capPoll = 2 * time.Second

// duties are what a server's gateway does unasked.
type duties struct {
	checked
	notifier notify.Notifier
	triggers trigger.Triggers
}

func newDuties(front checked) duties {
	d := duties{checked: front, notifier: notify.Notifier{JetStream: front.JetStream, Replicas: front.Replicas, Tenants: front.Tenants}}
	d.triggers = trigger.Triggers{JetStream: front.JetStream, Replicas: front.Replicas, Tenants: front.Tenants, Notifier: d.notifier, Submit: front.submitAs, Unread: &sync.Map{}}
	return d
}

func (d duties) serveHooks(mux *http.ServeMux) {
	if mux != nil {
		mux.Handle(trigger.Route, d.triggers)
	}
}

func (d duties) run(ctx context.Context) error {
	if d.Books == nil {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range []func(context.Context){d.notifier.Run, d.triggers.Run, d.watchCaps} {
		group.Go(func() error { run(ctx); return nil })
	}
	group.Go(func() error { return d.Log.ServeSettled(ctx, d.settled) })
	group.Go(func() error {
		return d.Log.EachNamespace(ctx, func(ctx context.Context, namespace string) error {
			unattended.Keep(ctx, d.Log, d.Tenants, namespace)
			return nil
		})
	})
	return group.Wait()
}

func (d duties) settled(ctx context.Context, settled eventlog.Settled) error {
	if err := d.Books.Settle(ctx, settled); err != nil || !d.notifier.Listens(settled.Ref.Namespace) {
		return err
	}
	events, err := d.Log.EventsOf(ctx, settled)
	for _, notice := range notify.Of(settled, events) {
		if err == nil {
			err = d.notifier.Post(ctx, notice)
		}
	}
	return err
}

// watchCaps tells once of each cap that is reached.
func (d duties) watchCaps(ctx context.Context) {
	for told := map[string]string{}; sleep.For(ctx, capPoll); {
		for _, namespace := range d.Tenants.Declared() {
			capped, _ := d.Holds.Capped(ctx, namespace.Name, time.Now()) // the dispatchers report errors
			if capped.Why == "" || told[namespace.Name] == capped.Why {
				continue
			}
			notice := notify.Notice{
				ID: books.Key(namespace.Name, capped.Why), Type: tenancy.SpendCapped, Timestamp: time.Now(), Data: notify.Data{Namespace: namespace.Name, Detail: capped.Why},
			}
			if d.Books.Once(ctx, notice.ID, func() error { return d.notifier.Post(ctx, notice) }) == nil {
				told[namespace.Name] = capped.Why
				slog.WarnContext(ctx, "a namespace's tasks wait for its monthly cap", "namespace", namespace.Name, "cause", capped.Why)
			}
		}
	}
}

// submitAs takes any loop that by has started under the ID for a repeat, since the trigger may have changed in between.
func (c checked) submitAs(ctx context.Context, by string, request *servicev1.SubmitRequest) error {
	switch _, state, err := c.load(ctx, request); {
	case err == nil && state.Request.GetBy() == by:
		return nil
	case err == nil:
		return status.Errorf(codes.AlreadyExists, "%s has started a loop with the ID %q; give this trigger an `id` of its own", state.Request.GetBy(), request.GetId())
	case status.Code(err) != codes.NotFound:
		return err
	}
	_, err := c.Submit(access.As(ctx, request.GetNamespace(), tenancy.Grant{Name: by, Roles: []tenancy.Role{tenancy.Submitter}}), request)
	if status.Code(err) == codes.AlreadyExists {
		return c.submitAs(ctx, by, request)
	}
	return err
}
