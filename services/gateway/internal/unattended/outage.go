package unattended

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	// The wait grows to this many times the first.
	mostWaits  = 10
	mostAtOnce = 512
)

// outage is the loops that one fault has stopped. Only work can tell that it has ended, so after a quiet
// time one loop is tried, and then twice as many in each round, until one is stopped again.
type outage struct {
	lastSeen time.Time
	batch    int
}

// next returns those of its loops to try now.
func (o *outage) next(stopped []waiter, after time.Duration, now time.Time) []waiter {
	slices.SortFunc(stopped, func(a, b waiter) int { return a.escalated.Compare(b.escalated) })
	if last := stopped[len(stopped)-1].escalated; last.After(o.lastSeen) {
		o.lastSeen, o.batch = last, 0
	}
	if o.batch == 0 && now.Sub(o.lastSeen) < min(after<<min(stopped[0].probes, 4), mostWaits*after) {
		return nil
	}
	o.batch = min(max(1, 2*o.batch), mostAtOnce)
	return stopped[:min(o.batch, len(stopped))]
}

func (k *keeper) probe(ctx context.Context, policy tenancy.Outages, now time.Time) error {
	stopped := map[string][]waiter{}
	for _, w := range k.waiters {
		if w.outage != "" && now.Sub(w.unanswered) < policy.For {
			stopped[w.outage] = append(stopped[w.outage], w)
		}
	}
	maps.DeleteFunc(k.outages, func(cause string, _ *outage) bool { return stopped[cause] == nil })
	for cause, waiters := range stopped {
		if k.outages[cause] == nil {
			k.outages[cause] = &outage{}
		}
		for _, w := range k.outages[cause].next(waiters, policy.After, now) {
			if err := k.update(ctx, w.id, loop.Probe{Seen: w.seq}); err != nil {
				return err
			}
		}
	}
	return nil
}
