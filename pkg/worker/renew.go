package worker

import (
	"context"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// keepLease returns when the task is no longer this worker's to do: it was
// withdrawn, or no renewal came in time and another worker may have it.
func (m *Member) keepLease(ctx context.Context, leased *servicev1.Task, renewed time.Time) {
	for held := true; held; {
		renewed, held = m.renew(ctx, leased, renewed.Add(leased.GetLease().AsDuration()))
	}
}

// renew returns when the call that renewed the lease was made. A dispatcher answers after
// a quarter of a lease. One that is frozen never does, so then more calls go out, which may reach another.
func (m *Member) renew(ctx context.Context, leased *servicev1.Task, expiry time.Time) (asked time.Time, held bool) {
	ctx, cancel := context.WithDeadline(ctx, expiry)
	defer cancel()
	type answer struct {
		asked     time.Time
		withdrawn bool
	}
	answers := make(chan answer, 1)
	call := func() {
		for again := true; again; again = link.Pause(ctx, firstRenewal) {
			asked := time.Now()
			if response, err := m.dispatcher.Renew(ctx, &servicev1.RenewRequest{Token: leased.GetToken()}); err == nil {
				select {
				case answers <- answer{asked, response.GetWithdrawn()}:
				default:
				}
				return
			}
		}
	}
	lease := leased.GetLease().AsDuration()
	for patience := lease/4 + lease/16; ; patience = lease / 32 {
		go call()
		select {
		case first := <-answers:
			return first.asked, !first.withdrawn
		case <-ctx.Done():
			return time.Time{}, false
		case <-time.After(patience):
		}
	}
}
