// Package unattended looks after the loops that wait for a person: it acts on their
// deadlines, and resumes those whose outage has ended. It keeps nothing that the log
// lacks, and any number may run, since the state machine lets one of them act.
package unattended

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// byDeadline is who a cancel on a deadline is recorded as.
const byDeadline = "its deadline"

// waiter is an escalated loop as it was last read. A person may have answered since.
type waiter struct {
	id                              string
	seq                             uint64
	reason                          eventsv1.Reason
	escalated, unanswered, reminded time.Time
	probes                          int32
	// outage is empty unless one stopped the loop.
	outage string
}

type keeper struct {
	log       *eventlog.Log
	namespace string
	cursor    eventlog.WaitCursor
	waiters   map[string]waiter
	outages   map[string]*outage
}

// Keep looks after one namespace until ctx ends.
func Keep(ctx context.Context, log *eventlog.Log, tenants *tenancy.Directory, name string) {
	k := &keeper{log: log, namespace: name, waiters: map[string]waiter{}, outages: map[string]*outage{}}
	for sleep.For(ctx, interval(tenants.Namespace(name))) {
		namespace := tenants.Namespace(name)
		if namespace == nil {
			continue
		}
		err := k.catchUp(ctx)
		if err == nil {
			err = errors.Join(k.meetDeadlines(ctx, namespace.Deadlines, time.Now()), k.probe(ctx, namespace.Outages, time.Now()))
		}
		if err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "escalated loops could not be looked after", "namespace", name, "error", err)
		}
	}
}

func interval(namespace *tenancy.Namespace) time.Duration {
	every := 5 * time.Second
	if namespace != nil {
		every = min(every, namespace.Outages.After/6)
		for _, deadline := range namespace.Deadlines {
			every = min(every, deadline.After/4)
		}
	}
	return every
}

func (k *keeper) catchUp(ctx context.Context) error {
	ids, next, err := k.log.Waited(ctx, k.namespace, k.cursor)
	if err != nil {
		return err
	}
	for id := range ids {
		state, err := k.log.Load(ctx, eventlog.Ref{Namespace: k.namespace, ID: id})
		if err = k.note(id, state, err); err != nil {
			return err
		}
	}
	k.cursor = next
	return nil
}

func (k *keeper) note(id string, state *loop.State, err error) error {
	switch {
	case errors.Is(err, loop.ErrNotFound):
		delete(k.waiters, id)
	case err != nil && !errors.Is(err, loop.ErrStale):
		return err
	case state.Escalation == nil:
		delete(k.waiters, id)
	default:
		w := waiter{
			id: id, seq: state.Seq, reason: state.Escalation.GetReason(), probes: state.Probes,
			escalated: state.EscalatedAt, unanswered: state.Unanswered, reminded: state.Reminded,
		}
		if state.Escalation.GetOutage() {
			w.outage = state.Pipeline().GetName() + " " + escalation.Cause(id, state.Escalation)
		}
		k.waiters[id] = w
	}
	return nil
}

func (k *keeper) update(ctx context.Context, id string, input loop.Input) error {
	state, err := k.log.Update(ctx, eventlog.Ref{Namespace: k.namespace, ID: id}, input)
	return k.note(id, state, err)
}

func (k *keeper) meetDeadlines(ctx context.Context, deadlines []tenancy.Deadline, now time.Time) error {
	for id, w := range k.waiters {
		if input := w.due(deadlines, now); input != nil {
			if err := k.update(ctx, id, input); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w waiter) due(deadlines []tenancy.Deadline, now time.Time) (input loop.Input) {
	for _, deadline := range deadlines {
		switch {
		case len(deadline.Reasons) > 0 && !slices.Contains(deadline.Reasons, w.reason):
		case deadline.Cancel && now.Sub(w.unanswered) >= deadline.After:
			return loop.Expire{Seen: w.seq, By: byDeadline}
		case !deadline.Cancel && now.Sub(w.reminded) >= deadline.After:
			input = loop.Remind{Seen: w.seq}
		}
	}
	return input
}
