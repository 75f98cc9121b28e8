package loop

import (
	"fmt"
	"math/rand/v2"
	"strings"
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

func withFanOuts(random *rand.Rand, pipeline *eventsv1.Pipeline) *eventsv1.Pipeline {
	for _, stage := range pipeline.GetStages() {
		if random.IntN(4) == 0 {
			stage.ForEach = &eventsv1.ForEach{MaxParallel: 1 + random.Int32N(3), Tolerated: random.Int32N(2)}
		}
	}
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
		plan := d.planOf(fmt.Sprint("s", random.IntN(10)))
		for _, stage := range plan.GetStages() {
			stage.Redo, stage.RedoAll = []int32{random.Int32N(8)}, odds(8)
		}
		return Planned{step.ID, plan}
	case step.Kind == Split && odds(8):
		return FanOut{step.ID, &eventsv1.FannedOut{Failure: "no list"}}
	case step.Kind == Split:
		return FanOut{step.ID, &eventsv1.FannedOut{Items: make([]string, random.IntN(5))}}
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
		return Approve{stage.Spec.GetId(), &eventsv1.StageApproved{By: "someone", Digest: stage.Digest, Reason: stage.Digest, Override: random.IntN(4) > 0}, "pool"}
	case 5:
		return Reject{stage.Spec.GetId(), &eventsv1.StageRejected{By: "someone", Digest: stage.Digest}, "pool", 0}
	default:
		return Resume{&eventsv1.Resumed{Pool: fmt.Sprint(d.Seq), Budget: &eventsv1.Budget{Tokens: tokens(d.Usage) + 50}}, d.Seq, d.Pool}
	}
}

// oddFan recounts each fan-out's items.
func (d *driver) oddFan() string {
	for _, stage := range d.Stages {
		var counts [Failed + 1]int
		for _, item := range stage.Fan.All() {
			counts[item.Status]++
		}
		switch forEach := stage.Spec.GetForEach(); {
		case stage.Fan == nil:
		case counts != stage.Fan.counts:
			return fmt.Sprint("the items are ", counts, " but counted as ", stage.Fan.counts)
		case counts[Executing]+counts[Verifying] > int(forEach.GetMaxParallel()):
			return "too many items run at once"
		case stage.Status == Passed && !stage.Approval.GetOverride() && counts[Passed]+int(forEach.GetTolerated()) < stage.Fan.Len():
			return "a fan-out passed without its items"
		case stage.Status == Passed && stage.Fan.base != d.base(&stage):
			return "a fan-out stands on files that have changed"
		}
	}
	return ""
}
