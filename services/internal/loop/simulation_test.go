package loop

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

var seeds = flag.Uint64("seeds", 5000, "how many loops to simulate")

// simulation is one loop among services that are slow, repeat themselves, race and sometimes lie.
type simulation struct {
	*driver
	random *rand.Rand
	oracle *oracle
	// woken are the wakes in the queue. Services act on nothing else, so a transition that forgets one leaves the loop stuck.
	woken []Step
	// inFlight were worked out from an earlier state, and said have arrived before.
	inFlight, said []Input
	thorough       bool
}

// simulate runs a loop to its end. It returns the first invariant that the log breaks, or any other fault.
func simulate(seed uint64) (*simulation, breach, error) {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded on purpose
	s := &simulation{driver: newDriver(), random: random, oracle: newOracle(), thorough: seed%10 == 0}
	arriving := []Input{submission(withFanOuts(random, randomPipeline(random)))}
	// Inputs go on arriving for a while after the end, and must change nothing.
	for afterEnd := 0; afterEnd < 5; arriving = s.next() {
		if broken, err := s.take(arriving); broken != 0 || err != nil {
			return s, broken, err
		}
		if s.Ended() {
			afterEnd++
		}
	}
	audited, err := Audit(s.events)
	if err == nil && s.thorough && !reflect.DeepEqual(audited, s.State) {
		err = errors.New("the log replays to another state")
	}
	return s, 0, err
}

// take writes what arrives together as one transition, as the log does.
func (s *simulation) take(inputs []Input) (breach, error) {
	before, unchanged := s.State, s.State
	if s.thorough {
		unchanged = Replay(before, nil)
	}
	s.now = s.now.Add(time.Duration(s.random.IntN(20)) * time.Second)
	decision, errs := DecideAll(before, inputs, s.now)
	for i, err := range errs {
		_, refused := errors.AsType[*RefusedError](err)
		if _, lie := inputs[i].(mistake); err != nil && !refused && !lie && !errors.Is(err, ErrStale) {
			return 0, fmt.Errorf("%T: %w", inputs[i], err)
		}
	}
	s.State, s.events = decision.State, append(s.events, decision.Events...)
	for _, event := range decision.Events {
		if broken := s.oracle.judge(event); broken != 0 {
			return broken, nil
		}
		s.oracle.note(event)
	}
	s.woken = slices.DeleteFunc(append(s.woken, decision.Wake...), func(wake Step) bool { return s.Step(wake.ID) == nil || s.Step(wake.ID).Woken != wake.Woken })
	undated := slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Since.IsZero() })
	switch {
	case undated || !s.Ended() && len(s.woken) == 0 && (s.Escalation.GetDetail() == "" || s.EscalatedAt.IsZero()):
		return 7, nil
	case len(s.woken) != len(s.Steps) || s.Seq > 20000:
		return 0, fmt.Errorf("%d steps are open after %d events, and %d have a wake", len(s.Steps), s.Seq, len(s.woken))
	case s.thorough && (!reflect.DeepEqual(before.Steps, unchanged.Steps) || !reflect.DeepEqual(before.Stages, unchanged.Stages)):
		return 0, errors.New("deciding changed the state that it was given")
	case s.oddFan() != "":
		return 0, errors.New(s.oddFan())
	}
	return 0, nil
}

func (s *simulation) odds(n int) bool { return s.random.IntN(n) == 0 }

// next returns what arrives next.
func (s *simulation) next() (arriving []Input) {
	if s.odds(6) {
		if lie := s.mistake(); lie != nil {
			return []Input{lie}
		}
	}
	for len(s.inFlight) == 0 || s.odds(3) {
		s.inFlight = append(s.inFlight, s.work())
	}
	for len(s.inFlight) > 0 && (len(arriving) == 0 || s.odds(4)) {
		i := s.random.IntN(len(s.inFlight))
		arriving, s.inFlight = append(arriving, s.inFlight[i]), slices.Delete(s.inFlight, i, i+1)
	}
	s.said = append(s.said, arriving...)
	return arriving
}

// work has a service, a worker or a person act on the loop as it is now.
func (s *simulation) work() Input {
	switch {
	case s.Escalation != nil && s.odds(2):
		return []Input{Probe{s.Seq}, Probe{s.Seq}, Remind{s.Seq}, Expire{Seen: s.Seq, By: "a deadline"}}[s.random.IntN(4)]
	case len(s.woken) == 0 || s.odds(40):
		return s.request(s.random)
	case len(s.said) > 0 && s.odds(6):
		return s.said[s.random.IntN(len(s.said))]
	case s.odds(200):
		return Restore{&eventsv1.Restored{Pool: "moved", ByPool: true, Budget: s.Budget()}}
	}
	step := *s.Step(s.woken[s.random.IntN(len(s.woken))].ID)
	if step.Worker != "" && s.odds(10) {
		return []Input{HandBack{Step: step.ID, Attempt: step.Attempt}, Overdue{step.ID, step.Attempt}, Requeue{step.Woken}}[s.random.IntN(3)]
	}
	input := s.answer(s.random, step)
	if judged, ok := input.(Judged); ok {
		judged.Verdicts[0].Score = new(float64(s.Unit(step.Stage, step.Item).Delivered))
	}
	return input
}

func TestNoSeedBreaksAnInvariantAndEveryLoopEnds(t *testing.T) {
	endings, events := map[eventsv1.Status]int{}, 0
	for seed := range *seeds {
		s, broken, err := simulate(seed)
		if broken != 0 || err != nil {
			t.Fatalf("seed %d: invariant %d, %v, at %v", seed, broken, err, s.events[max(0, len(s.events)-3):])
		}
		endings[s.Status]++
		events += len(s.events)
	}
	if t.Logf("%d seeds, %d events, ending %v", *seeds, events, endings); len(endings) != 3 {
		t.Fatal("the seeds do not reach every ending")
	}
}

func TestTheSimulationCatchesEachInvariantsRemoval(t *testing.T) {
	all, settled := invariants, holdsBetweenTransitions
	defer func() { invariants, holdsBetweenTransitions = all, settled }()
	for removed := breach(1); removed <= 7; removed++ {
		invariants, holdsBetweenTransitions = all, settled
		if removed == 7 {
			holdsBetweenTransitions = func(*State) error { return nil }
		} else {
			// The sixth is checked first.
			invariants = slices.Delete(slices.Clone(all), int(removed%6), int(removed%6)+1)
		}
		seed := uint64(0)
		for ; seed < 1000; seed++ {
			if _, broken, _ := simulate(seed); broken == removed {
				break
			}
		}
		if t.Logf("without invariant %d, seed %d breaks it", removed, seed); seed == 1000 {
			t.Errorf("no seed notices that invariant %d is gone", removed)
		}
	}
}
