package loop

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func randomPipeline(random *rand.Rand) *eventsv1.Pipeline {
	var stages []string
	for i := range 1 + random.IntN(5) {
		var needs []string
		for earlier := range i {
			if random.IntN(2) == 0 {
				needs = append(needs, fmt.Sprint("s", earlier))
			}
		}
		stages = append(stages, fmt.Sprintf("s%d:%s", i, strings.Join(needs, ",")))
	}
	random.Shuffle(len(stages), func(i, j int) { stages[i], stages[j] = stages[j], stages[i] })
	pipeline := pipelineOf(stages...)
	pipeline.MaxRetries, pipeline.FailWhenExhausted = random.Int32N(3), random.IntN(2) == 0
	for _, stage := range pipeline.GetStages() {
		if random.IntN(4) == 0 {
			stage.Gates = append(stage.Gates, &eventsv1.Gate{Kind: ApprovalGate})
		}
	}
	pipeline.Budget = &eventsv1.Budget{Tokens: 50 * random.Int64N(2)}
	return pipeline
}

// answer is what a service or a worker might say about a step.
func (d *driver) answer(random *rand.Rand, step Step) Input {
	odds := func(n int) bool { return random.IntN(n) == 0 }
	task := step.Kind.IsTask()
	switch {
	case step.BackingOff():
		return Due{step.ID, step.Woken}
	case task && (step.Worker == "" || odds(15)):
		return Start{step.ID, step.Woken, "worker"}
	case odds(12):
		return Fault{Step: step.ID, Attempt: step.Attempt, Cause: "an outage", Permanent: odds(5)}
	case task && odds(8):
		return []Input{
			Progress{Step: step.ID, Attempt: step.Attempt, Usage: &eventsv1.Usage{InputTokens: random.Int64N(100)}},
			Pause{step.ID, step.Attempt, d.now.Add(time.Duration(random.IntN(3)) * time.Minute), "a rate limit"},
			Halt{Step: step.ID, Attempt: step.Attempt},
		}[random.IntN(3)]
	case (step.Kind == Plan || step.Kind == Compress && !d.Cancelled) && odds(4):
		question := &eventsv1.Question{Key: fmt.Sprint(d.Seq), Optional: step.Kind == Compress || odds(2), Timeout: durationpb.New(time.Minute)}
		return Ask{step.ID, question}
	case step.Kind == QuestionTask:
		return Deliver{step.ID, step.Attempt, &eventsv1.Work{}}
	case step.Kind == Learn:
		return Learnt{step.ID, &eventsv1.Learned{}}
	case step.Kind == Plan:
		return Planned{step.ID, d.planOf(fmt.Sprint("s", random.IntN(10)))}
	case step.Kind == AgentTask:
		works := []*eventsv1.Work{{Blocked: "stuck"}, {Failure: "crashed"}, {Files: []*eventsv1.FileChange{file("f", "", fmt.Sprint(d.Seq))}}}
		return Deliver{step.ID, step.Attempt, works[min(random.IntN(12), 2)]}
	case step.Kind == CheckTask:
		return Checked{step.ID, step.Attempt, &eventsv1.Outcome{}}
	case step.Kind == Verify && odds(3):
		return NeedsCheck{step.ID, &eventsv1.Check{Key: fmt.Sprint(d.Seq)}}
	case step.Kind == Verify:
		return d.verdictOn(step, !odds(4))
	default:
		return Compressed{Step: step.ID}
	}
}

func (d *driver) request(random *rand.Rand) Input {
	stage := d.Stages[random.IntN(len(d.Stages))]
	switch random.IntN(12) {
	case 0:
		return Cancel{}
	case 1, 2, 3, 4:
		return Approve{stage.Spec.GetId(), &eventsv1.StageApproved{By: "someone", Digest: stage.Digest, Override: true}, "pool"}
	case 5:
		return Reject{stage.Spec.GetId(), &eventsv1.StageRejected{By: "someone", Digest: stage.Digest}, "pool"}
	default:
		return Resume{&eventsv1.Resumed{Pool: fmt.Sprint(d.Seq), Budget: &eventsv1.Budget{Tokens: tokens(d.Usage) + 50}}, d.Seq, d.Pool}
	}
}

// Services act only on wakes here, so a transition that forgets one leaves the loop stuck.
func TestEveryLoopEndsWhateverTheOrderOfAnswers(t *testing.T) {
	endings := map[eventsv1.Status]int{}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded on purpose
		d := newDriver()
		var woken []Step
		var said []Input
		for input := Input(submission(randomPipeline(random))); !d.Ended(); {
			before, unchanged := d.State, Replay(d.State, nil)
			decision, err := d.decide(input)
			if _, refused := errors.AsType[*RefusedError](err); err != nil && !refused && !errors.Is(err, ErrStale) {
				t.Fatalf("seed %d: %T: %v", seed, input, err)
			}
			if !reflect.DeepEqual(before.Steps, unchanged.Steps) || !reflect.DeepEqual(before.Stages, unchanged.Stages) {
				t.Fatalf("seed %d: %T changed the state that it was given", seed, input)
			}
			woken = slices.DeleteFunc(append(woken, decision.Wake...), func(wake Step) bool {
				return d.Step(wake.ID) == nil || d.Step(wake.ID).Woken != wake.Woken
			})
			if len(woken) != len(d.Steps) || d.Seq > 20000 {
				t.Fatalf("seed %d: %d steps are open after %d events, and %d have a wake", seed, len(d.Steps), d.Seq, len(woken))
			}
			switch said = append(said, input); {
			case len(woken) == 0 || random.IntN(40) == 0:
				input = d.request(random)
			case random.IntN(6) == 0:
				input = said[random.IntN(len(said))]
			default:
				input = d.answer(random, *d.Step(woken[random.IntN(len(woken))].ID))
			}
		}
		endings[d.Status]++
		if replayed := Replay(&State{}, d.events); !reflect.DeepEqual(replayed, d.State) {
			t.Fatalf("seed %d: the log replays to another state:\n%+v\n%+v", seed, replayed, d.State)
		}
	}
	if len(endings) != 3 {
		t.Fatalf("the seeds do not reach every ending: %v", endings)
	}
}
