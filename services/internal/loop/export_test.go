package loop

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// RandomLog returns the events of a loop whose steps are answered at random until it ends.
func RandomLog(t *testing.T, seed uint64) []*eventsv1.Event {
	t.Helper()
	random, d := rand.New(rand.NewPCG(seed, 1)), newDriver() //nolint:gosec // seeded on purpose
	for input := Input(submission(withFanOuts(random, randomPipeline(random)))); !d.Ended(); {
		_, _ = d.decide(input) // a refusal writes nothing
		if d.Escalation != nil && random.IntN(2) == 0 {
			input = []Input{Probe{d.Seq}, Remind{d.Seq}}[random.IntN(2)]
			continue
		}
		if len(d.Steps) == 0 || random.IntN(40) == 0 {
			input = d.request(random)
			continue
		}
		step := d.Steps[random.IntN(len(d.Steps))]
		if input = d.answer(random, step); !step.Kind.IsTask() && !step.BackingOff() {
			// A service's clock may be ahead or behind.
			input = Timed{input, d.now.Add(time.Duration(random.IntN(4000)-2000) * time.Millisecond)}
		}
	}
	return d.events
}
