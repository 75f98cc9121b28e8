package loop

import (
	"errors"
	"slices"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// forged is a buggy service's input: it emits any event.
type forged struct{ event *eventsv1.Event }

func (f forged) decide(t *transition) error {
	t.emit(f.event)
	// Keeps the loop waiting, so that only the event can be at fault.
	t.open(Step{Kind: Compress})
	return nil
}

var (
	planned   = []string{"submit a b:a retries=0", "learn", "plan"}
	delivered = slices.Concat(planned, []string{"start a", "deliver a"})
	failed    = slices.Concat(delivered, []string{"fail a"})
)

func passing(d *driver, change func(*eventsv1.StagePassed)) *eventsv1.Event {
	event := d.verdictOn(d.stepOf("a"), true).event(nil)
	change(event.GetStagePassed())
	return event
}

func TestEachInvariantRefusesWhatWouldBreakIt(t *testing.T) {
	ready := func(stage string) func(*driver) *eventsv1.Event {
		return func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Stage: stage, Kind: &eventsv1.Event_StageReady{StageReady: &eventsv1.StageReady{}}}
		}
	}
	cycle := func(retry bool) func(*driver) *eventsv1.Event {
		return func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Kind: &eventsv1.Event_CycleStarted{CycleStarted: &eventsv1.CycleStarted{Retry: retry}}}
		}
	}
	plan := func(stages ...string) func(*driver) *eventsv1.Event {
		return func(d *driver) *eventsv1.Event {
			plan := &eventsv1.Planned{}
			for _, id := range stages {
				plan.Stages = append(plan.Stages, &eventsv1.StagePlan{Id: id})
			}
			return &eventsv1.Event{Step: d.stepOf("").ID, Kind: &eventsv1.Event_Planned{Planned: plan}}
		}
	}
	replanning := []string{"submit a b:a c", "learn", "plan", "start a", "deliver a", "pass a", "start b", "deliver b", "pass b", "start c", "deliver c", "fail c", "compress", "learn"}
	fanned := []string{"submit a each=a", "learn", "plan", "split a items=1"}
	for name, c := range map[string]struct {
		after []string
		event func(*driver) *eventsv1.Event
		want  string
	}{
		"executing before Learn":   {planned[:1], ready("a"), "a stage executes only after its cycle's Learn and Plan"},
		"executing before Plan":    {planned[:2], ready("a"), "a stage executes only after its cycle's Learn and Plan"},
		"executing before a need":  {planned, ready("b"), "a stage executes once, after the stages that it needs"},
		"retrying before Compress": {failed, cycle(true), "failures are compressed before the next cycle"},
		"ending before Compress": {slices.Concat(planned, []string{"cancel"}), func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Kind: &eventsv1.Event_Ended{Ended: &eventsv1.Ended{Status: eventsv1.Status_STATUS_CANCELLED}}}
		}, "a loop ends only through Compress"},
		"passing with no verdict": {delivered, func(d *driver) *eventsv1.Event {
			return passing(d, func(p *eventsv1.StagePassed) { p.Verdicts = nil })
		}, "a stage passes only with a verdict for each of its gates"},
		"passing another gate": {delivered, func(d *driver) *eventsv1.Event {
			return passing(d, func(p *eventsv1.StagePassed) { p.Verdicts[0].Gate = "easier" })
		}, "a stage passes only with a verdict for each of its gates"},
		"passing a failed gate": {delivered, func(d *driver) *eventsv1.Event {
			return passing(d, func(p *eventsv1.StagePassed) { p.Verdicts[0].Passed = false })
		}, "a stage with a failing verdict does not pass"},
		"passing other bytes": {delivered, func(d *driver) *eventsv1.Event {
			return passing(d, func(p *eventsv1.StagePassed) { p.Digest = "other" })
		}, "verdicts count only for the exact files handed on"},
		"approving as nobody": {failed, func(d *driver) *eventsv1.Event {
			return &eventsv1.Event{Stage: "a", Kind: &eventsv1.Event_StageApproved{StageApproved: &eventsv1.StageApproved{Digest: d.Stage("a").Digest}}}
		}, "an approval names a person and the exact files handed on"},
		"completing with a stage left": {planned, func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Kind: &eventsv1.Event_CycleEnded{CycleEnded: &eventsv1.CycleEnded{Ending: eventsv1.Status_STATUS_COMPLETED}}}
		}, "a loop completes only when every stage has"},
		"dropping a stage":         {replanning, plan(), "a plan runs, in order, every stage that has not passed and every stage after one that it rewinds"},
		"keeping work on a rewind": {replanning, plan("a", "c"), "a plan runs, in order, every stage that has not passed and every stage after one that it rewinds"},
		"replacing the pipeline": {planned, func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Kind: &eventsv1.Event_Submitted{Submitted: submission(pipelineOf("z")).Request}}
		}, "the stages are frozen"},
		"planning before Learn": {planned[:2], func(d *driver) *eventsv1.Event {
			d.learnedCycle--
			return plan("a", "b")(d)
		}, "Plan comes after its cycle's Learn"},
		"executing an item twice": {fanned, func(d *driver) *eventsv1.Event {
			event := ready("a")(d)
			event.Item = 1
			return event
		}, "an item executes once, within its stage"},
		"passing without a person": {slices.Concat([]string{"submit a approval=a"}, delivered[1:]), func(d *driver) *eventsv1.Event {
			return passing(d, func(*eventsv1.StagePassed) {})
		}, "only a person passes an approval gate"},
		"a hidden override": {failed, func(d *driver) *eventsv1.Event {
			return &eventsv1.Event{Stage: "a", Kind: &eventsv1.Event_StageApproved{StageApproved: &eventsv1.StageApproved{By: "someone", Digest: d.Stage("a").Digest}}}
		}, "accepting work that has not passed its gates shows as an override"},
		"passing before its items": {fanned[:3], func(*driver) *eventsv1.Event {
			return &eventsv1.Event{Stage: "a", Kind: &eventsv1.Event_StagePassed{StagePassed: &eventsv1.StagePassed{}}}
		}, "a fan-out passes only when its items have, but for those tolerated"},
		"redelivering past the bound": {planned, func(d *driver) *eventsv1.Event {
			d.Steps[0].Faults = 2
			return &eventsv1.Event{Step: d.Steps[0].ID, Kind: &eventsv1.Event_StepDeferred{StepDeferred: &eventsv1.StepDeferred{}}}
		}, "redeliveries are bounded"},
		"a free cycle": {failed, cycle(false), "only a person grants a cycle that is no retry"},
		"a second result": {delivered, func(d *driver) *eventsv1.Event {
			return &eventsv1.Event{Step: d.stepOf("a").ID, Kind: &eventsv1.Event_WorkDelivered{WorkDelivered: &eventsv1.WorkDelivered{Attempt: 1}}}
		}, "a step has one result, from its current attempt"},
		"changing an ended loop": {slices.Concat(planned, []string{"cancel", "compress"}), cycle(false), "an ended loop never changes"},
	} {
		t.Run(name, func(t *testing.T) {
			d := play(t, c.after...)
			_, err := d.decide(forged{c.event(d)})
			if !errors.Is(err, ErrInvariant) || err.Error() != ErrInvariant.Error()+": "+c.want {
				t.Fatalf("got %v, want %q", err, c.want)
			}
		})
	}
}

type inputFunc func(*transition)

func (f inputFunc) decide(t *transition) error {
	f(t)
	return nil
}

func TestARetryPastTheBoundIsRefused(t *testing.T) {
	d := play(t, failed...)
	_, err := d.decide(inputFunc(func(t *transition) {
		_ = t.finish(&eventsv1.Event{Step: d.stepOf("").ID, Kind: &eventsv1.Event_Compressed{Compressed: &eventsv1.Compressed{}}}, nil)
		t.startCycle(true)
	}))
	if !errors.Is(err, ErrInvariant) {
		t.Fatalf("got %v", err)
	}
}

func TestALoopThatWouldWaitForNothingIsRefused(t *testing.T) {
	d := play(t, delivered...)
	_, err := d.decide(inputFunc(func(t *transition) { t.emit(d.verdictOn(d.stepOf("a"), true).event(nil)) }))
	if !errors.Is(err, ErrInvariant) {
		t.Fatalf("got %v", err)
	}
}
