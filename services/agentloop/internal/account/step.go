package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// The kinds of step.
const (
	Phase = "phase"
	Stage = "stage"
	Pause = "wait"
)

// Running is the outcome of a step that goes on.
const Running = "running"

// Step is a line of a cycle's timeline.
type Step struct {
	Kind string `json:"kind"`
	// Name is the phase's or the stage's, or for a wait "person" or "interrupted".
	Name string `json:"name"`
	Share
	Outcome string `json:"outcome"`
	// Detail is why a person was needed, and By who answered.
	Detail    string           `json:"detail,omitempty"`
	By        string           `json:"by,omitempty"`
	Consulted []string         `json:"cases_consulted"`
	Written   []string         `json:"cases_written"`
	Verdicts  []etapas.Verdict `json:"verdicts"`
	// Faults are those of the infrastructure, and a provider's cool-downs.
	Faults []Fault `json:"faults"`
	Items  *Items  `json:"items,omitempty"`

	// Judged and Saved are Verdicts and Written as the log has them.
	Judged []*eventsv1.Verdict   `json:"-"`
	Saved  []*eventsv1.SavedCase `json:"-"`
}

// Fault is a cause that spent no retry, and how often it came.
type Fault struct {
	Cause string `json:"cause"`
	Count int    `json:"count"`
}

// Items sums up those of a fan-out that ran in one cycle.
type Items struct {
	Total          int32   `json:"total"`
	Passed         int     `json:"passed"`
	Failed         int     `json:"failed"`
	Running        int     `json:"running"`
	MedianSeconds  float64 `json:"median_seconds"`
	SlowestSeconds float64 `json:"slowest_seconds"`
	SlowestIndex   int32   `json:"slowest_index"`
}

// subject is what a step is about. Each wait is a step of its own.
type subject struct {
	kind, name string
	wait       story.ID
}

func subjectOf(i *story.Interval) subject {
	switch {
	case i.Kind == story.Person:
		return subject{Pause, "person", i.ID}
	case i.Kind == story.Interruption:
		return subject{Pause, "interrupted", i.ID}
	case i.Stage != "":
		return subject{kind: Stage, name: i.Stage}
	case i.Phase == eventsv1.Phase_PHASE_UNSPECIFIED, i.Phase == eventsv1.Phase_PHASE_EXECUTE, i.Phase == eventsv1.Phase_PHASE_VERIFY:
		return subject{}
	default:
		return subject{kind: Phase, name: story.Word(i.Phase)}
	}
}

func stepOf(group []*story.Interval, view *servicev1.Loop, now time.Time) Step {
	about := subjectOf(group[0])
	step := Step{Kind: about.kind, Name: about.name, Share: shareOf(group, now), Consulted: []string{}, Written: []string{}, Verdicts: []etapas.Verdict{}, Faults: []Fault{}}
	var items []*story.Interval
	var decided time.Time
	for _, i := range group {
		if i.Why != "" && (i.Outcome == story.Faulted || i.Kind == story.CoolDown) {
			step.addFault(i.Why)
		}
		switch {
		case i.Kind == story.Item:
			items = append(items, i)
		case i.Item > 0:
		case i.Kind == story.Person:
			step.Detail, step.By = i.Why, i.By
		case i.Kind == story.Gate:
			step.Judged, step.Verdicts = append(step.Judged, i.Verdict), append(step.Verdicts, etapas.VerdictOf(i.Verdict))
			if i.Parent.Kind == story.Phase {
				step.Outcome, step.By, decided = string(i.Outcome), i.By, i.End
			}
		case i.Kind == story.Stage, i.Kind == story.Phase:
			step.Consulted, step.Saved = append(step.Consulted, i.Consulted...), append(step.Saved, i.Saved...)
			if i.End.After(decided) {
				step.Outcome = string(i.Outcome)
			}
		}
	}
	for _, saved := range step.Saved {
		step.Written = append(step.Written, saved.GetFile())
	}
	step.Items, step.Outcome = itemsOf(items, now), cmp.Or(step.Outcome, "done")
	awaits := func(stage *servicev1.StageState) bool { return stage.GetId() == step.Name && stage.GetAwaitsApproval() }
	switch open := slices.ContainsFunc(group, (*story.Interval).Open); {
	case open && view.GetInterrupted():
		step.Outcome = string(story.Stopped)
	case open, step.Kind == Stage && step.Outcome == string(story.Passed) && decided.IsZero() && slices.ContainsFunc(view.GetStages(), awaits):
		step.Outcome = Running
	}
	return step
}

func (s *Step) addFault(cause string) {
	const mostCauses = 5
	switch n := slices.IndexFunc(s.Faults, func(fault Fault) bool { return fault.Cause == cause }); {
	case n >= 0:
		s.Faults[n].Count++
	case len(s.Faults) < mostCauses:
		s.Faults = append(s.Faults, Fault{cause, 1})
	case len(s.Faults) == mostCauses:
		s.Faults = append(s.Faults, Fault{"other causes", 1})
	default:
		s.Faults[mostCauses].Count++
	}
}

func itemsOf(items []*story.Interval, now time.Time) *Items {
	if len(items) == 0 {
		return nil
	}
	slices.SortFunc(items, func(a, b *story.Interval) int { return cmp.Compare(a.Length(now), b.Length(now)) })
	slowest := items[len(items)-1]
	sum := &Items{
		Total: slowest.Items, MedianSeconds: seconds(items[len(items)/2].Length(now)), SlowestSeconds: seconds(slowest.Length(now)), SlowestIndex: slowest.Item - 1,
	}
	for _, item := range items {
		switch {
		case item.Open():
			sum.Running++
		case item.Outcome == story.Passed:
			sum.Passed++
		case item.Outcome == story.Failed:
			sum.Failed++
		}
	}
	return sum
}
