package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// mostOpen bounds the backlog that an outage leaves.
const mostOpen = 48

// load submits loops at a steady rate, and follows each until it no longer runs.
type load struct {
	*cluster
	ended atomic.Int64
	// hurry is closed after the last fault, and done after the last submission.
	hurry, done chan struct{}

	mu     sync.Mutex
	random *rand.Rand
	count  int
	open   map[string]bool
	orders map[string]order
}

func startLoad(ctx context.Context, c *cluster) *load {
	l := &load{
		cluster: c, hurry: make(chan struct{}), done: make(chan struct{}),
		random: rand.New(rand.NewPCG(c.seed, 1)), open: map[string]bool{}, orders: map[string]order{}, //nolint:gosec // a run must repeat
	}
	go l.flow(ctx)
	go l.browse(ctx)
	return l
}

func (l *load) flow(ctx context.Context) {
	defer close(l.done)
	began := time.Now()
	for ticks := time.Tick(time.Second / time.Duration(l.rate)); ctx.Err() == nil; {
		l.mu.Lock()
		count, full := l.count, len(l.open) >= mostOpen
		l.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-l.hurry:
			if count >= l.loops || time.Since(began) > l.limit {
				return
			}
			pause(ctx, 5*time.Millisecond)
		}
		if !full {
			l.submit(ctx, l.next())
		}
	}
}

// browse keeps the index in Redis in use. What it lists is checked at the end.
func (l *load) browse(ctx context.Context) {
	for pause(ctx, time.Second) {
		_, _ = l.gateway.ListLoops(ctx, &servicev1.ListLoopsRequest{PageSize: 10})
	}
}

func (l *load) next() order {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	return newOrder(l.count, l.random)
}

// submit never sends a loop again once it was accepted, since that would hide its loss.
func (l *load) submit(ctx context.Context, o order) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[o.ID] = true
	go func() {
		err := l.ask(ctx, func(ctx context.Context) error {
			_, err := l.gateway.Submit(ctx, o.request(l.redeliveries))
			return err
		})
		if err != nil {
			l.fail(fmt.Errorf("%s was never accepted: %w", o.ID, err))
		}
		for running := true; running && ctx.Err() == nil; {
			_ = l.ask(ctx, func(ctx context.Context) error {
				response, err := l.gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Id: o.ID, Wait: durationpb.New(time.Second)})
				running = err != nil || response.GetLoop().GetStatus() == eventsv1.Status_STATUS_RUNNING
				return err
			})
		}
		l.ended.Add(1)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.orders[o.ID] = o
		delete(l.open, o.ID)
	}()
}

// awaitOpen submits one more loop, and waits for it and for all that are open now. It returns their number.
func (l *load) awaitOpen(ctx context.Context) (int, error) {
	l.submit(ctx, l.next())
	l.mu.Lock()
	waiting := slices.Sorted(maps.Keys(l.open))
	l.mu.Unlock()
	count := len(waiting)
	err := until(ctx, l.patience, func(context.Context) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if waiting = slices.DeleteFunc(waiting, func(id string) bool { return !l.open[id] }); len(waiting) > 0 {
			return fmt.Errorf("%d loops have not ended after %s", len(waiting), l.patience)
		}
		return nil
	})
	for _, id := range waiting[:min(5, len(waiting))] {
		asking, cancel := context.WithTimeout(ctx, 5*time.Second)
		response, failure := l.gateway.GetLoop(asking, &servicev1.GetLoopRequest{Id: id})
		cancel()
		err = errors.Join(err, fmt.Errorf("%s waits for %q", id, response.GetLoop().GetWaiting().GetFor()), failure)
	}
	return count, err
}

// finish runs the rest of the loops, and then enough at once to take every slot of every worker.
func (l *load) finish(ctx context.Context) error {
	close(l.hurry)
	for stopped := false; !stopped; {
		select {
		case <-l.done:
			stopped = true
		default:
		}
		if _, err := l.awaitOpen(ctx); err != nil {
			return err
		}
	}
	for _, pool := range []string{commandPool, functionPool} {
		for i := range poolSlots {
			l.submit(ctx, order{ID: fmt.Sprint("crowd-", pool, "-", i), Shape: "crowd", Pool: pool, Pause: l.patience / 2})
		}
	}
	_, err := l.awaitOpen(ctx)
	return err
}

func (l *load) accepted() map[string]order {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.orders)
}
