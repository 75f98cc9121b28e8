package story

import (
	"slices"
	"time"
)

// Use is what time goes on.
type Use int

// Where several hold at once, the time counts as the first of them: a loop that works is not waiting.
const (
	OnAgents Use = iota
	OnGates
	OnEngine
	OnProvider
	OnBackOff
	OnQueue
	OnPerson
	OnInterruption
	uses
)

// Times holds a duration for each Use.
type Times [uses]time.Duration

var useOf = map[Kind]Use{
	Agent: OnAgents, Run: OnGates, Service: OnEngine, CoolDown: OnProvider,
	BackOff: OnBackOff, Queue: OnQueue, Person: OnPerson, Interruption: OnInterruption,
}

// Split divides the time that intervals cover. Each moment counts once, however much ran in parallel.
func Split(intervals []*Interval, now time.Time) (times Times) {
	type change struct {
		at  time.Time
		use Use
		by  int
	}
	var changes []change
	count := func(i *Interval, use Use, by int) {
		changes = append(changes, change{i.Start, use, by}, change{i.endOr(now), use, -by})
	}
	for _, i := range intervals {
		if use, counts := useOf[i.Kind]; counts {
			count(i, use, 1)
		}
		if i.Kind == CoolDown {
			count(i, OnAgents, -1)
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	var busy [uses]int
	for n, c := range changes {
		if use := slices.IndexFunc(busy[:], func(count int) bool { return count > 0 }); use >= 0 {
			times[use] += c.at.Sub(changes[n-1].at)
		}
		busy[c.use] += c.by
	}
	return times
}
