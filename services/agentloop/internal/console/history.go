package console

import (
	"context"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
)

const historiesKept, historyLife = 8, 2 * time.Minute

// loopKey has the time too, since an ID is free again once retention has removed its loop.
type loopKey struct {
	namespace, id string
	created       time.Time
}

// history is a loop's events and what is folded from them, kept so that a page
// that follows a large fan-out reads each event once. Callers of every role
// share it, so nothing that is shown may come from the inputs in its events.
type history struct {
	mu     sync.Mutex
	view   *servicev1.Loop
	events []*eventsv1.Event
	teller account.Teller
	tried  *attemptLog
	expiry *time.Timer
	// told is the last account, which is costly for a large fan-out.
	told   account.Account
	toldOf *servicev1.Loop
	toldAt time.Time
}

// recall gives use a loop's history, brought up to date with the caller's own token.
func (c *console) recall(ctx context.Context, r request, use func(*history) error) error {
	now, err := c.gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Namespace: r.namespace, Id: r.Get("id")})
	if err != nil {
		return err
	}
	key, h := loopKey{r.namespace, r.Get("id"), now.GetLoop().GetCreatedAt().AsTime()}, &history{tried: newAttemptLog(0)}
	if known, found, _ := c.histories.PeekOrAdd(key, h); found {
		h = known
		c.histories.Get(key)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.expiry == nil {
		h.expiry = time.AfterFunc(historyLife, func() { c.histories.Remove(key) })
	}
	h.expiry.Reset(historyLife)
	if h.view = now.GetLoop(); h.view.GetSeq() != uint64(len(h.events)) {
		if err := c.catchUp(ctx, key, h); err != nil {
			c.histories.Remove(key)
			return err
		}
	}
	return use(h)
}

func (c *console) catchUp(ctx context.Context, key loopKey, h *history) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Namespace: key.namespace, Id: key.id, AfterSeq: uint64(len(h.events))})
	for h.view = nil; err == nil && h.view == nil; {
		var response *servicev1.WatchLoopResponse
		response, err = stream.Recv()
		for _, event := range response.GetEvents() {
			h.teller.Add(event)
			h.tried.add(event)
		}
		h.events, h.view = append(h.events, response.GetEvents()...), response.GetLoop()
	}
	return err
}

func (h *history) account(pools *servicev1.ListPoolsResponse) account.Account {
	unchanged := h.view.GetSeq() == h.toldOf.GetSeq() && h.view.GetInterrupted() == h.toldOf.GetInterrupted()
	if unchanged && (h.view.GetCompletedAt() != nil || time.Since(h.toldAt) < quiet/2) {
		return h.told
	}
	teller := &h.teller
	if h.view.GetInterrupted() {
		// Its account adds an event that the log lacks.
		teller = new(account.Teller)
		for _, event := range h.events {
			teller.Add(event)
		}
	}
	h.told, h.toldOf, h.toldAt = teller.Account(h.view, pools, time.Now()), h.view, time.Now()
	for _, cycle := range h.told.Cycles {
		for i := range cycle.Steps {
			// The attempts have the findings.
			cycle.Steps[i].Verdicts = nil
		}
	}
	return h.told
}

// attempts returns those at a stage or, if item is not zero, at one of its items.
func (h *history) attempts(stage string, item int32) []attempt {
	tried := h.tried
	if item != 0 {
		tried = newAttemptLog(item)
		for _, event := range h.events {
			tried.add(event)
		}
	}
	return tried.byStage[stage]
}
