package unattended

import (
	"testing"
	"time"
)

// Each round takes five seconds, and a loop that is tried in vain is back by the next.
func TestAnOutageIsProbedGentlyAndThenEmptied(t *testing.T) {
	const loops, round, lasts = 10_000, 5 * time.Second, time.Hour
	began := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	stopped := make([]waiter, loops)
	for i := range stopped {
		stopped[i].escalated = began
	}
	o, inVain, now := &outage{}, 0, began
	for ; len(stopped) > 0 && now.Before(began.Add(2*lasts)); now = now.Add(round) {
		tried := o.next(stopped, 30*time.Second, now)
		if now.Sub(began) >= lasts {
			stopped = stopped[len(tried):]
			continue
		}
		for i := range tried {
			inVain++
			tried[i].escalated, tried[i].probes = now, tried[i].probes+1
		}
	}
	if late := now.Sub(began) - lasts; inVain != 119 || late > 3*time.Minute {
		t.Errorf("%d tries were in vain, and the last loop went on %s after the end", inVain, late)
	}
}
