package eventlog

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Settled is a loop that a transition left ended, or waiting for a person. It may have moved on since.
type Settled struct {
	Ref   Ref
	State *loop.State
	// History is all its events.
	History  []*eventsv1.Event
	position uint64
}

// ServeSettled hands each such transition to one of the processes that call it, until handle returns nil for it.
// No loop waits for it.
func (l *Log) ServeSettled(ctx context.Context, handle func(context.Context, Settled) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, next := range []string{nextPerson, nextEnded} {
		group.Go(func() error {
			return l.consume(ctx, next, "loops."+next+"."+noPool, func(ctx context.Context, wake Wake) error {
				state, history, err := l.loadThrough(ctx, wake.Ref, wake.position)
				if errors.Is(err, loop.ErrNotFound) {
					return nil // it has expired
				} else if err != nil {
					return err
				}
				return handle(ctx, Settled{Ref: wake.Ref, State: state, History: history, position: wake.position})
			})
		})
	}
	return group.Wait()
}

// EventsOf returns those of the transition that settled a loop.
func (l *Log) EventsOf(ctx context.Context, settled Settled) ([]*eventsv1.Event, error) {
	message, err := l.stream.GetMsg(ctx, settled.position)
	if err != nil {
		return nil, err
	}
	transition, err := l.transition(ctx, message.Subject, settled.position, message.Data)
	return transition.Events, err
}

// WaitCursor is how far Waited has read. It starts at zero.
type WaitCursor struct{ written, kept uint64 }

// Waited returns the IDs of the loops that transitions after the cursor left waiting for a person.
func (l *Log) Waited(ctx context.Context, namespace string, after WaitCursor) (ids map[string]bool, next WaitCursor, err error) {
	ids = map[string]bool{}
	note := func(transition Transition) error {
		ids[transition.Ref.ID] = true
		return nil
	}
	next.written, err = l.readTransitions(ctx, quietFilter(nextPerson, namespace), after.written, note)
	if err == nil {
		next.kept, err = l.readTransitions(ctx, "loops."+nextKept+"."+nextPerson+"."+token(namespace)+".*", after.kept, note)
	}
	return ids, next, err
}
