// Package account works out, from a loop's events, why it is slow, stuck or expensive.
package account

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// Account is what `explain --json` prints.
type Account struct {
	LoopID  string `json:"loop_id"`
	Status  string `json:"status"`
	TraceID string `json:"trace_id"`
	Share
	// Waiting is empty once the loop has ended. The longest wait is first.
	Waiting []Wait `json:"waiting"`
	// Wasted is the usage of attempts that were refused or cut short.
	Wasted Usage `json:"wasted"`
	// Parts sum each stage, and Learn, Plan and Compress, over all cycles.
	Parts  []Part  `json:"parts"`
	Cycles []Cycle `json:"cycles"`
}

// Part is a stage or a phase, in all cycles.
type Part struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Share
	// Attempts are its agents'.
	Attempts int `json:"attempts"`
}

// Cycle is one cycle's timeline, with the waits that followed it.
type Cycle struct {
	Cycle int32 `json:"cycle"`
	Share
	Steps []Step `json:"steps"`
}

// Teller takes a loop's events in order.
type Teller struct {
	story     story.Story
	intervals []*story.Interval
}

// Add takes the next event.
func (t *Teller) Add(event *eventsv1.Event) {
	t.intervals = append(t.intervals, t.story.Add(event)...)
}

// Account tells the loop as it stands in view. pools is nil if they are unknown.
func (t *Teller) Account(view *servicev1.Loop, pools *servicev1.ListPoolsResponse, now time.Time) Account {
	if updated := view.GetUpdatedAt().AsTime(); updated.After(now) {
		now = updated
	}
	a := Account{LoopID: view.GetId(), Status: etapas.Word(view.GetStatus()), TraceID: view.GetTraceId()}
	if view.GetInterrupted() {
		// Nothing has worked since its last event, just as a resume would now record.
		t.Add(&eventsv1.Event{Seq: t.story.Seq + 1, Cycle: view.GetCycle(), Time: timestamppb.New(now), Kind: &eventsv1.Event_Resumed{}})
	}
	open := t.story.Open()
	all := slices.Concat(t.intervals, open)
	slices.SortStableFunc(all, func(a, b *story.Interval) int { return a.Start.Compare(b.Start) })
	a.Share, a.Waiting, a.Wasted = shareOf(all, now), waits(view, open, pools, now), wasted(all)
	a.Parts, a.Cycles = []Part{}, []Cycle{}
	all = slices.DeleteFunc(all, func(i *story.Interval) bool { return subjectOf(i) == subject{} })
	for _, group := range groupBy(all, func(i *story.Interval) int32 { return i.Cycle }) {
		cycle := Cycle{Cycle: group[0].Cycle, Share: shareOf(group, now)}
		for _, step := range groupBy(group, subjectOf) {
			cycle.Steps = append(cycle.Steps, stepOf(step, view, now))
		}
		a.Cycles = append(a.Cycles, cycle)
	}
	for _, group := range groupBy(all, subjectOf) {
		if about := subjectOf(group[0]); about.wait == (story.ID{}) {
			attempts := len(slices.DeleteFunc(slices.Clone(group), func(i *story.Interval) bool { return i.Kind != story.Agent }))
			a.Parts = append(a.Parts, Part{Kind: about.kind, Name: about.name, Share: shareOf(group, now), Attempts: attempts})
		}
	}
	slices.SortStableFunc(a.Parts, func(a, b Part) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return a
}

// groupBy keeps the order in which keys first appear.
func groupBy[K comparable](intervals []*story.Interval, key func(*story.Interval) K) (groups [][]*story.Interval) {
	index := map[K]int{}
	for _, i := range intervals {
		n, seen := index[key(i)]
		if !seen {
			n, index[key(i)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[n] = append(groups[n], i)
	}
	return groups
}
