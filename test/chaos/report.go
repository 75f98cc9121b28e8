package main

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// outcome is how one fault went.
type outcome struct {
	name, target string
	began        time.Time
	// recovery runs from the fault's end until every loop that was open then has ended, and a new one too.
	lasted, recovery time.Duration
	// meanwhile counts the loops that ended during the fault.
	meanwhile int64
	open      int
}

func (o outcome) line(lease time.Duration) string {
	line := fmt.Sprintf("%s %-32s %-22s for %4.1fs, %2d loops ended meanwhile; the %2d left open took %4.1fs",
		o.began.Format(time.TimeOnly), o.name, o.target, o.lasted.Seconds(), o.meanwhile, o.open, o.recovery.Seconds())
	if o.recovery > 2*lease {
		line += "  OVER TWO LEASES"
	}
	return line
}

func summarise(outcomes []outcome, e *evidence, lease, took time.Duration) {
	times := map[string][]time.Duration{}
	for _, o := range outcomes {
		times[o.name], times["all"] = append(times[o.name], o.recovery), append(times["all"], o.recovery)
	}
	fmt.Printf("\n%-32s %5s %7s %7s  over two leases (%s)\n", "time to recover", "count", "median", "worst", 2*lease)
	for _, name := range slices.Sorted(maps.Keys(times)) {
		sorted := slices.Sorted(slices.Values(times[name]))
		within, _ := slices.BinarySearch(sorted, 2*lease+1)
		fmt.Printf("%-32s %5d %6.1fs %6.1fs  %d\n", name, len(sorted), sorted[len(sorted)/2].Seconds(), sorted[len(sorted)-1].Seconds(), len(sorted)-within)
	}
	events, tasks, finished := 0, 0, map[taskName]int{}
	for id, o := range e.orders {
		events, tasks = events+len(e.events[id]), tasks+len(o.tasks())
	}
	repeated := 0
	for _, run := range e.ledger {
		if run.Wrote != "" {
			if finished[run.taskName]++; finished[run.taskName] == 2 {
				repeated++
			}
		}
	}
	fmt.Printf("\n%d loops and %d faults in %s: %d events, %d stored artifacts, %d cases, and %d tasks, of which %d ran more than once\n",
		len(e.orders), len(outcomes), took.Round(time.Second), events, len(e.objects), len(e.cases), tasks, repeated)
}

func verdict(problems []string) error {
	for _, problem := range problems[:min(50, len(problems))] {
		fmt.Println("BROKEN:", problem)
	}
	if len(problems) > 0 {
		return fmt.Errorf("the checker found %d problems", len(problems))
	}
	fmt.Println("The checker found nothing lost, doubled or damaged.")
	return nil
}
