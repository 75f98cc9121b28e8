package hold

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	// readingLasts is how long a process goes by the pauses that it has read.
	readingLasts = 250 * time.Millisecond
	// rereadWait keeps a frozen NATS node from holding up leases.
	rereadWait = 500 * time.Millisecond
)

// pauses keeps, for each namespace, the actions that paused it or its pools.
type pauses struct {
	bucket jetstream.KeyValue
	// readings holds a *reading for each namespace.
	readings sync.Map
}

type reading struct {
	mu      sync.Mutex
	at      time.Time
	actions []*servicev1.Action
}

func (p *pauses) read(ctx context.Context, namespace string) (actions []*servicev1.Action, revision uint64, err error) {
	entry, err := p.bucket.Get(ctx, namespace)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	var list servicev1.ListActionsResponse
	err = proto.Unmarshal(entry.Value(), &list)
	return list.GetActions(), entry.Revision(), err
}

// recent answers with its last reading while NATS does not.
func (p *pauses) recent(ctx context.Context, namespace string) ([]*servicev1.Action, error) {
	stored, _ := p.readings.LoadOrStore(namespace, &reading{})
	last := stored.(*reading)
	last.mu.Lock()
	defer last.mu.Unlock()
	if began := time.Now(); began.Sub(last.at) > readingLasts {
		// A caller that gives up must not leave the others with an old reading.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rereadWait)
		defer cancel()
		switch actions, _, err := p.read(ctx, namespace); {
		case err == nil:
			last.at, last.actions = began, actions
		case last.at.IsZero():
			return nil, fmt.Errorf("reading the pauses: %w", err)
		default:
			last.at = time.Now()
		}
	}
	return last.actions, nil
}

// Apply takes a pause or an unpause, records it unless it changes nothing, and returns once every process goes by it.
func (h *Holds) Apply(ctx context.Context, namespace string, action *servicev1.Action) error {
	for {
		actions, revision, err := h.read(ctx, namespace)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(actions, func(other *servicev1.Action) bool { return other.GetPool() == action.GetPool() })
		if pausing := action.GetKind() == "pause"; pausing == (i >= 0) {
			break
		} else if pausing {
			actions = append(actions, action)
		} else {
			actions = slices.Delete(actions, i, i+1)
		}
		body, err := proto.Marshal(&servicev1.ListActionsResponse{Actions: actions})
		if err != nil {
			return err
		}
		// The record comes first, so that nothing takes effect without one.
		if err := h.books.Record(ctx, namespace, action); err != nil {
			return err
		}
		if _, err = h.bucket.Update(ctx, namespace, body, revision); err == nil {
			break
		} else if !broker.Raced(err) {
			return err
		}
	}
	sleep.For(ctx, readingLasts+readingLasts/5)
	return ctx.Err()
}

func describe(pause *servicev1.Action) string {
	what := "the namespace"
	if pause.GetPool() != "" {
		what = "pool " + pause.GetPool()
	}
	text := fmt.Sprintf("%s was paused by %s at %s", what, pause.GetBy(), pause.GetTime().AsTime().Format(time.RFC3339))
	if pause.GetReason() != "" {
		text += " (" + pause.GetReason() + ")"
	}
	return text
}
