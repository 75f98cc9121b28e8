package loop

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// FanOut is the outcome of a Split step.
type FanOut struct {
	Step uint64
	List *eventsv1.FannedOut
}

func (in FanOut) decide(t *transition) error {
	step := t.Step(in.Step)
	if step == nil {
		return ErrStale
	}
	stage := t.Stage(step.Stage)
	t.emit(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_FannedOut{FannedOut: in.List}})
	if why := in.List.GetFailure(); why != "" {
		t.judgeWhole(stage, stage.Digest, &eventsv1.Verdict{Gate: FanVerdict, Findings: []*eventsv1.Finding{{Message: why}}})
	}
	t.advance()
	return nil
}

func (s *State) fanOut(stage *Stage, list *eventsv1.FannedOut) {
	if list.GetFailure() != "" {
		stage.Work = &eventsv1.Work{Failure: list.GetFailure(), ConflictingStage: list.GetBlamedStage()}
		stage.Digest = s.digest(stage)
		return
	}
	values := list.GetItems()
	stage.Fan = &Fan{spec: stage.Spec, values: values, chunks: make([]*[chunkLen]*Stage, len(values)/chunkLen+1), base: s.base(stage)}
	stage.Fan.counts[Pending] = len(values)
}

// releaseItems readies as many items as may run at once. It reports false if the budget held one back.
func (t *transition) releaseItems(stage *Stage, spent string) bool {
	most := int(stage.Spec.GetForEach().GetMaxParallel())
	for fan := stage.Fan; fan.next < fan.Len() && t.broken == nil; fan = stage.Fan {
		if fan.Count(Executing)+fan.Count(Verifying) >= most || len(t.Steps) >= maxOpen {
			break
		}
		if !t.release(fan.At(fan.next), spent) {
			return false
		}
	}
	return true
}

// settleFan passes or fails a fan-out whose items have all settled, and reports whether it did.
func (t *transition) settleFan(stage *Stage) bool {
	fan := stage.Fan
	if !fan.settled() {
		return false
	}
	refused := map[int][]*eventsv1.Verdict{}
	var blocked []*Stage
	for index, item := range fan.All() {
		if item.Status == Failed {
			refused[index] = item.Verdicts
		}
		if item.Work.GetBlocked() != "" {
			blocked = append(blocked, item)
		}
	}
	t.judgeWhole(stage, fan.digest(), SumUp(stage.Spec, fan.Len(), refused))
	// No retry can pass the stage, so a person is called now that the others are done.
	if len(blocked) > tolerance(stage.Spec, fan.Len()) {
		t.escalate(eventsv1.Reason_REASON_BLOCKED, fmt.Sprintf("%d of stage %s's %d items are blocked, first %s: %s",
			len(blocked), stage.Spec.GetId(), fan.Len(), Name(stage.Spec.GetId(), blocked[0].Item), blocked[0].Work.GetBlocked()))
	}
	return true
}

func (t *transition) judgeWhole(stage *Stage, digest string, verdict *eventsv1.Verdict) {
	event := Judged{Digest: digest, Verdicts: []*eventsv1.Verdict{verdict}}.event(stage)
	event.Phase, event.Stage = eventsv1.Phase_PHASE_VERIFY, stage.Spec.GetId()
	t.emit(event)
}

// tolerance returns how many of a fan-out's items may fail.
func tolerance(spec *eventsv1.Stage, total int) int {
	// The nudge keeps 0.3% of 1,000 at three.
	share := math.Floor(spec.GetForEach().GetToleratedPercent()*float64(total)/100 + 1e-9)
	return max(int(spec.GetForEach().GetTolerated()), int(share))
}

// lessonsPerCycle is how many of a fan-out's failures Compress is given in one cycle.
const lessonsPerCycle = 3

// teachesMore reports whether an item failed for a reason that its stage has not met.
func (s *State) teachesMore(failure Failure) bool {
	if failure.Work.GetBlocked() != "" {
		return false
	}
	var kept []Failure
	for _, earlier := range s.Failures {
		if earlier.Stage == failure.Stage && earlier.Item > 0 && earlier.Cycle == failure.Cycle {
			kept = append(kept, earlier)
		}
	}
	return len(kept) < lessonsPerCycle && !slices.ContainsFunc(kept, func(earlier Failure) bool { return earlier.reason() == failure.reason() })
}

// reason is the first finding, without the words that tell one item from another.
func (f Failure) reason() string {
	gate, finding := firstRefusal(f.Verdicts)
	words := strings.Fields(strings.ReplaceAll(finding.GetMessage(), finding.GetPath(), ""))
	return gate + strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, `0123456789/"`) }), " ")
}

func firstRefusal(verdicts []*eventsv1.Verdict) (gate string, finding *eventsv1.Finding) {
	for _, verdict := range verdicts {
		if verdict.GetPassed() {
			continue
		}
		if len(verdict.GetFindings()) > 0 {
			finding = verdict.GetFindings()[0]
		}
		return verdict.GetGate(), finding
	}
	return "", nil
}
