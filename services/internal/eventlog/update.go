package eventlog

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	// contention bounds how long an update goes on losing the compare-and-set.
	contention = 30 * time.Second
	// maxMerged keeps the results of one transition within a message, as a rule.
	maxMerged = 256
	// A loop that has lost a race is written alone for this long, so that it spoils no group.
	quarantine = time.Second
)

// request is an input that waits for its loop's next write.
type request struct {
	input loop.Input
	done  chan struct{}
	state *loop.State
	err   error
}

// Update decides what follows from input, appends it, and returns the loop as
// it then stands. When it loses the compare-and-set, it decides again. Inputs
// that arrive during a loop's write share its next one, which is what makes a fan-out cheap.
func (l *Log) Update(ctx context.Context, ref Ref, input loop.Input) (*loop.State, error) {
	entry, own := l.cache.entry(ref), &request{input: input, done: make(chan struct{})}
	entry.mu.Lock()
	entry.waiting = append(entry.waiting, own)
	entry.mu.Unlock()
	for {
		select {
		case <-own.done:
			return own.state, own.err
		case entry.turn <- struct{}{}:
			l.serveWaiting(ctx, ref, entry, own)
			<-entry.turn
		}
	}
}

// serveWaiting does the oldest updates, unless own is done.
func (l *Log) serveWaiting(ctx context.Context, ref Ref, entry *cached, own *request) {
	select {
	case <-own.done:
		return
	default:
	}
	entry.mu.Lock()
	count := min(len(entry.waiting), maxMerged)
	taken := entry.waiting[:count:count]
	entry.waiting = entry.waiting[count:]
	entry.mu.Unlock()

	inputs := make([]loop.Input, len(taken))
	for i, each := range taken {
		inputs[i] = each.input
	}
	made, err := l.decideAndAppend(ctx, ref, entry, inputs)
	if err != nil && ctx.Err() != nil {
		// Only own's caller has given up, so the others wait on.
		entry.mu.Lock()
		entry.waiting = slices.DeleteFunc(slices.Concat(taken, entry.waiting), func(other *request) bool { return other == own })
		entry.mu.Unlock()
		taken = []*request{own}
	}
	for i, each := range taken {
		if each.err = err; err == nil {
			each.state, each.err = made.State, made.errs[i]
		}
		close(each.done)
	}
}

// decided is a decision, with why each input that it leaves out was refused.
type decided struct {
	loop.Decision
	errs []error
}

func (l *Log) decideAndAppend(ctx context.Context, ref Ref, entry *cached, inputs []loop.Input) (decided, error) {
	var tried []decided
	// unexplained counts the races lost since the log last showed a winner.
	unexplained := 0
	giveUp := time.Now().Add(contention)
	for fresh := false; ; fresh = true {
		decision, errs := loop.DecideAll(entry.state, inputs, time.Now())
		writes, head := len(decision.Events) > 0, entry.head
		if writes {
			err := l.commit(ctx, ref, entry, decision)
			if err == nil {
				return decided{decision, errs}, nil
			}
			if !retryable(err) || time.Now().After(giveUp) {
				return decided{}, fmt.Errorf("appending to the event log: %w", err)
			}
			tried = append(tried[max(0, len(tried)-maxDoubts+1):], decided{decision, errs})
			if !entry.state.Exists() {
				// What was left of an expired loop with this ID may have gone too.
				entry.advance(0, nil, entry.state)
			}
			// At first another write of its group may be the stale one. Then this one goes alone, and if that fails too, the cache is wrong.
			if broker.Raced(err) {
				unexplained++
			}
			if unexplained >= 2 {
				entry.raced = time.Now()
			}
			if unexplained >= 3 {
				entry.known = known{state: &loop.State{}}
			}
			if fresh {
				time.Sleep(rand.N(5 * time.Millisecond)) //nolint:gosec // jitter
			}
		} else if fresh {
			// Only the latest state may say that there is nothing to write.
			return decided{decision, errs}, nil
		}
		if err := l.catchUp(ctx, ref, entry, latest); err != nil {
			return decided{}, err
		}
		// Decided again, a start whose answer was lost would count its own worker as lost.
		for _, earlier := range tried {
			if entry.holds(earlier.Decision) {
				return earlier, nil
			}
		}
		if writes && entry.head > head {
			entry.raced, unexplained = time.Now(), 0
		}
	}
}
