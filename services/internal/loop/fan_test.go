package loop

import (
	"errors"
	"runtime"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// bytesPerItem runs a fan-out to its end, and returns what each item allocated.
func bytesPerItem(t *testing.T, items int) uint64 {
	t.Helper()
	d := play(t, "submit each each=each parallel=8", "learn", "plan")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := d.decide(FanOut{d.Steps[0].ID, &eventsv1.FannedOut{Items: make([]string, items)}})
	for ; err == nil && d.Ending == 0; d.events = nil {
		switch step := d.Steps[0]; {
		case step.Kind == Verify:
			_, err = d.decide(d.verdictOn(step, true))
		case step.Worker == "":
			_, err = d.decide(Start{step.ID, step.Woken, "worker"})
		default:
			_, err = d.decide(Deliver{step.ID, step.Attempt, &eventsv1.Work{}})
		}
	}
	runtime.ReadMemStats(&after)
	if err != nil || d.Stage("each").Fan.Count(Passed) != items {
		t.Fatalf("%d of %d items passed: %v", d.Stage("each").Fan.Count(Passed), items, err)
	}
	return (after.TotalAlloc - before.TotalAlloc) / uint64(items)
}

func TestMemoryPerItemStaysFlat(t *testing.T) {
	if few, many := bytesPerItem(t, 1000), bytesPerItem(t, 20_000); many > few*3/2 {
		t.Fatalf("an item allocates %d bytes among 1,000, and %d among 20,000", few, many)
	}
}

func TestNoWriteWakesMoreStepsThanABatchHolds(t *testing.T) {
	d := play(t, "submit each each=each parallel=5000", "learn", "plan", "split each items=3000", "resume orphaned=first")
	if len(d.Steps) != maxOpen {
		t.Fatalf("%d steps are open", len(d.Steps))
	}
}

func TestTolerated(t *testing.T) {
	for _, c := range []struct {
		percent     float64
		total, want int
	}{{10, 9, 0}, {10, 10, 1}, {0.3, 1000, 3}, {29, 100, 29}, {100, 7, 7}} {
		if got := tolerance(&eventsv1.Stage{ForEach: &eventsv1.ForEach{ToleratedPercent: c.percent}}, c.total); got != c.want {
			t.Errorf("%v%% of %d is %d, want %d", c.percent, c.total, got, c.want)
		}
	}
}

func TestAnInputThatIsRefusedLeavesTheOthersWhole(t *testing.T) {
	d := play(t, "submit a b", "learn", "plan", "start a", "deliver a", "start b")
	forged := d.verdictOn(d.stepOf("a"), true)
	forged.Digest = "other"
	deliver := Deliver{d.stepOf("b").ID, 1, &eventsv1.Work{}}
	decision, errs := DecideAll(d.State, []Input{deliver, forged, deliver, d.verdictOn(d.stepOf("a"), true)}, d.now)
	if errs[0] != nil || !errors.Is(errs[1], ErrInvariant) || !errors.Is(errs[2], ErrStale) || errs[3] != nil {
		t.Fatalf("got %v", errs)
	}
	if len(decision.Events) != 2 || len(decision.Wake) != 1 || decision.State.Stage("a").Status != Passed {
		t.Fatalf("got %v, waking %v", decision.Events, decision.Wake)
	}
}
