// Package meter stands between a task and its model. It asks leave before each
// call, reports what the call used, and sits out a provider's outages.
package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	firstBackOff = 500 * time.Millisecond
	maxBackOff   = time.Minute
	// A provider that says when to come back is alive, so it gets more patience.
	maxToldWaits = 30
	maxToldWait  = time.Hour
	// paidPatience is the further tries for a conversation that would have to be bought again.
	paidPatience = 4
)

// Meter serves one task, one call at a time.
type Meter struct {
	dispatcher servicev1.DispatcherServiceClient
	task       *servicev1.Task
	clean      func(string) string
	usage      *eventsv1.Usage
	// waited is the time given to cool-downs, counted as each begins.
	waited atomic.Int64
}

// New returns a Meter for a leased task. clean makes an outage's cause fit to be stored.
func New(dispatcher servicev1.DispatcherServiceClient, task *servicev1.Task, clean func(string) string) *Meter {
	return &Meter{dispatcher: dispatcher, task: task, clean: clean}
}

// Usage returns all that the task has used, or nil.
func (m *Meter) Usage() *eventsv1.Usage {
	return m.usage
}

// Add counts usage. Unless its cost is known, the agent's price gives it one.
func (m *Meter) Add(usage *eventsv1.Usage, costKnown bool) {
	if !costKnown {
		usage = priced(usage, m.task.GetAgent().GetAgent().GetPrice())
	}
	m.usage = loop.AddUsage(m.usage, usage)
}

// Priced returns a call's usage, which may be nil, as it will be counted.
func (m *Meter) Priced(usage *eventsv1.Usage) *eventsv1.Usage {
	if usage == nil || usage.GetCostUsd() > 0 {
		return usage
	}
	return priced(usage, m.task.GetAgent().GetAgent().GetPrice())
}

// Once makes a call as soon as it is permitted. If that meets an *outage.Error, the
// provider cools down for all workers.
func (m *Meter) Once(ctx context.Context, provider string, call func(context.Context) (*eventsv1.Usage, error)) error {
	return m.try(ctx, provider, firstBackOff, call)
}

// Call is Once, repeated through outages. One that outlasts its patience comes
// back as lasting.
func (m *Meter) Call(ctx context.Context, provider string, call func(context.Context) (*eventsv1.Usage, error)) error {
	patience := int(m.task.GetMaxRedeliveries()) + 1
	if m.usage != nil {
		patience += paidPatience
	}
	for told, untold := 0, 0; ; {
		err := m.try(ctx, provider, min(firstBackOff<<min(untold, 10), maxBackOff), call)
		met, ok := errors.AsType[*outage.Error](err)
		switch {
		case !ok || met.Permanent:
			return err
		case met.RetryAfter > 0:
			told++
		default:
			untold++
		}
		if told > maxToldWaits || untold > patience {
			return &outage.Error{Cause: fmt.Sprintf("%s (tried %d times)", met.Cause, told+untold), Lasting: true}
		}
	}
}

func (m *Meter) try(ctx context.Context, provider string, backOff time.Duration, call func(context.Context) (*eventsv1.Usage, error)) error {
	if err := m.awaitPermit(ctx, provider); err != nil {
		return err
	}
	usage, err := call(ctx)
	if met, ok := errors.AsType[*outage.Error](err); ok && met.RetryAfter > maxToldWait {
		err = outage.Permanent("%s; it asks for a wait of %s, so resume then", met.Cause, met.RetryAfter.Round(time.Minute))
	} else if ok && !met.Permanent {
		// The next request for leave reports a dispatcher that has gone.
		_, _ = m.permit(ctx, &servicev1.PermitRequest{
			Provider: provider, CoolDown: durationpb.New(cmp.Or(max(met.RetryAfter, 0), backOff)), Cause: m.clean(met.Cause),
		})
	}
	if usage.GetInputTokens()+usage.GetOutputTokens() > 0 || usage.GetCostUsd() > 0 {
		m.Add(m.Priced(usage), true)
		// Parallel stages share the budget, so they hear of it now. If this is
		// lost, the next report carries it.
		_, _ = m.dispatcher.Progress(ctx, &servicev1.ProgressRequest{Token: m.task.GetToken(), Usage: m.usage})
	}
	return err
}

func (m *Meter) awaitPermit(ctx context.Context, provider string) error {
	for {
		permit, err := m.permit(ctx, &servicev1.PermitRequest{Provider: provider})
		switch {
		case err != nil:
			return err
		case permit.GetWithdrawn():
			return errWithdrawn
		case permit.GetSpent() != "":
			return fmt.Errorf("%w: %s", errSpent, permit.GetSpent())
		case permit.GetWait() == nil:
			return nil
		}
		// Tasks come back one by one, so that the first to be refused spares the rest.
		wait := permit.GetWait().AsDuration()
		wait += rand.N(wait/10 + 1) //nolint:gosec // jitter
		m.waited.Add(int64(wait))
		if !sleep.For(ctx, wait) {
			return ctx.Err()
		}
	}
}

func (m *Meter) permit(ctx context.Context, request *servicev1.PermitRequest) (*servicev1.PermitResponse, error) {
	request.Token = m.task.GetToken()
	for {
		if response, err := m.dispatcher.Permit(ctx, request); !rpc.Again(ctx, err) {
			return response, err
		}
	}
}
