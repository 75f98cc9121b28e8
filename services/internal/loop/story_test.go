package loop_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// The story reads the log on its own, so it is held to whatever the state machine can write.
func TestEveryLogTellsAWholeStory(t *testing.T) {
	kinds := map[story.Kind]bool{}
	for seed := range uint64(500) {
		events := loop.RandomLog(t, seed)
		if err := checkStory(events, kinds); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	for kind := range story.Interruption + 1 {
		if !kinds[kind] {
			t.Errorf("no seed has an interval of kind %d", kind)
		}
	}
}

func checkStory(events []*eventsv1.Event, kinds map[story.Kind]bool) error {
	var told story.Story
	var all []*story.Interval
	closed, state := map[story.ID]bool{}, &loop.State{}
	for n, event := range events {
		for _, i := range told.Add(event) {
			if closed[i.ID] || i.Parent != nil && closed[i.Parent.ID] {
				return fmt.Errorf("event %d closes %v twice, or after its parent", event.GetSeq(), i.ID)
			}
			closed[i.ID], kinds[i.Kind], all = true, true, append(all, i)
		}
		state = loop.Replay(state, events[n:n+1])
		if n+1 < len(events) && !proto.Equal(events[n+1].GetTime(), event.GetTime()) {
			if err := checkOpen(&told, state); err != nil {
				return fmt.Errorf("after event %d: %w", event.GetSeq(), err)
			}
		}
	}
	for _, i := range all {
		if p := i.Parent; i.End.Before(i.Start) || p != nil && (!closed[p.ID] || i.Start.Before(p.Start) || i.End.After(p.End)) {
			return fmt.Errorf("%+v does not lie within %+v", i, p)
		}
	}
	whole := all[len(all)-1]
	if whole.Kind != story.Loop || !proto.Equal(whole.Usage, state.Usage) {
		return fmt.Errorf("it ends with %+v, but the loop used %v", whole, state.Usage)
	}
	var sum time.Duration
	for _, part := range story.Split(all, whole.End) {
		sum += part
	}
	if want := state.Updated.Sub(state.Created); sum != want {
		return fmt.Errorf("%s of its %s are accounted for", sum, want)
	}
	return nil
}

// checkOpen wants an interval for each open step, and for a leased one the ID that its worker is told.
func checkOpen(told *story.Story, state *loop.State) error {
	open, steps := map[story.ID]bool{}, 0
	for _, i := range told.Open() {
		if open[i.ID] = true; i.Kind == story.Queue || i.Kind == story.BackOff || i.Kind == story.Agent || i.Kind == story.Run {
			steps++
		}
	}
	for _, step := range state.Steps {
		if id := (story.ID{Kind: story.AttemptKind(step.Check), Seq: step.ID, N: step.Attempt}); step.Worker != "" && !open[id] {
			return fmt.Errorf("the attempt %v is not open", id)
		}
	}
	if steps != len(state.Steps) {
		return fmt.Errorf("%d steps are open, and %d intervals for them", len(state.Steps), steps)
	}
	return nil
}
