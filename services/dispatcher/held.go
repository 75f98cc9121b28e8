package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const heldPoll = 100 * time.Millisecond

// take waits for tasks until ctx ends. Those of a pool that is held stay in its queue.
func (s *Service) take(ctx context.Context, pool eventlog.Pool, from *eventlog.Queue, most int) ([]eventlog.Taken, error) {
	held := func() (bool, error) {
		reasons, err := s.config.Holds.Why(context.WithoutCancel(ctx), pool)
		return len(reasons) > 0 || err != nil, err
	}
	for stopped, err := held(); stopped; stopped, err = held() {
		if err != nil || !sleep.For(ctx, heldPoll) {
			return nil, err
		}
	}
	taken, err := from.Take(ctx, most)
	if err != nil {
		// Its consumer may have been deleted.
		s.queues.Delete(pool)
	}
	if len(taken) == 0 {
		return nil, err
	}
	// The hold may have begun during the wait.
	stopped, failure := held()
	if !stopped {
		return taken, err
	}
	for _, each := range taken {
		failure = errors.Join(failure, s.config.Log.GiveBack(each.Lease))
	}
	return nil, failure
}
