package loop

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// pipelineOf reads stages such as "c:a,b", which is c needing a and b. Each has one file gate.
func pipelineOf(stages ...string) *eventsv1.Pipeline {
	pipeline := &eventsv1.Pipeline{MaxRetries: 3}
	for _, text := range stages {
		id, needs, _ := strings.Cut(text, ":")
		pipeline.Stages = append(pipeline.Stages, &eventsv1.Stage{
			Id: id, Needs: strings.FieldsFunc(needs, func(r rune) bool { return r == ',' }),
			Timeout: durationpb.New(time.Minute), Gates: []*eventsv1.Gate{{Kind: "file"}},
		})
	}
	return pipeline
}

// driver plays the services.
type driver struct {
	*State
	now    time.Time
	events []*eventsv1.Event
}

func newDriver() *driver {
	return &driver{State: &State{}, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (d *driver) decide(input Input) (Decision, error) {
	d.now = d.now.Add(time.Second)
	decision, err := Decide(d.State, input, d.now)
	if err == nil {
		d.State, d.events = decision.State, append(d.events, decision.Events...)
	}
	return decision, err
}

func submission(pipeline *eventsv1.Pipeline) Submit {
	return Submit{&eventsv1.Submitted{Pipeline: pipeline, Pool: "first", MaxRedeliveries: 1, Fingerprint: "same"}}
}

// play runs the scenario commands that lead to a state.
func play(t *testing.T, commands ...string) *driver {
	t.Helper()
	d := newDriver()
	for _, command := range commands {
		if _, err := d.decide(d.parse(strings.Fields(command))); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
	}
	return d
}

// stepOf returns the open step of a stage or of an item such as a[0], or with "" the loop's own.
func (d *driver) stepOf(stage string) Step {
	for _, step := range d.Steps {
		if Name(step.Stage, step.Item) == stage {
			return step
		}
	}
	return Step{}
}

func (d *driver) planOf(rewound ...string) *eventsv1.Planned {
	plan := &eventsv1.Planned{}
	for _, stage := range d.ToRun(rewound...) {
		plan.Stages = append(plan.Stages, &eventsv1.StagePlan{Id: stage.Spec.GetId()})
	}
	return plan
}

func (d *driver) verdictOn(step Step, passed bool) Judged {
	judged := Judged{Step: step.ID, Verdicts: []*eventsv1.Verdict{{Gate: "file", Passed: passed}}}
	if stage := d.Unit(step.Stage, step.Item); stage != nil {
		judged.Digest = stage.Digest
	}
	return judged
}

func file(path, before, after string) *eventsv1.FileChange {
	content := func(hash string) *eventsv1.Content {
		if hash == "" {
			return nil
		}
		return &eventsv1.Content{Blob: &eventsv1.Blob{Sha256: hash}}
	}
	return &eventsv1.FileChange{Path: path, Before: content(before), After: content(after)}
}
