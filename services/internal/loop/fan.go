package loop

import (
	"fmt"
	"iter"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Fan is a fan-out's items. Like a State, it never changes once handed out.
type Fan struct {
	spec   *eventsv1.Stage
	values []string
	// chunks hold the items that have begun. A change copies one chunk, not all.
	chunks []*[chunkLen]*Stage
	counts [Failed + 1]int
	// No item before next waits for its turn.
	next int
	// base names the files that the items started from.
	base string
}

const chunkLen = 128

// Name is how people are told of a stage, or of one of its items.
func Name(stage string, item int32) string {
	if item == 0 {
		return stage
	}
	return fmt.Sprintf("%s[%d]", stage, item-1)
}

// FansOut reports whether the stage is a fan-out, and not one of its items.
func (s *Stage) FansOut() bool {
	return s.Item == 0 && s.Spec.GetForEach() != nil
}

// Len returns the number of items, which is zero until they are known.
func (f *Fan) Len() int {
	if f == nil {
		return 0
	}
	return len(f.values)
}

// Count returns how many items have a status.
func (f *Fan) Count(status StageStatus) int {
	if f == nil {
		return 0
	}
	return f.counts[status]
}

// At returns the item with an index.
func (f *Fan) At(index int) *Stage {
	if chunk := f.chunks[index/chunkLen]; chunk != nil && chunk[index%chunkLen] != nil {
		return chunk[index%chunkLen]
	}
	return &Stage{Spec: f.spec, Item: int32(index + 1), Value: f.values[index]}
}

// All yields the items by index.
func (f *Fan) All() iter.Seq2[int, *Stage] {
	return func(yield func(int, *Stage) bool) {
		for index := range f.Len() {
			if !yield(index, f.At(index)) {
				return
			}
		}
	}
}

func (f *Fan) settled() bool {
	return f.counts[Passed]+f.counts[Failed] == f.Len()
}

// with returns the fan with some items replaced.
func (f *Fan) with(items ...*Stage) *Fan {
	next := *f
	next.chunks = slices.Clone(f.chunks)
	for _, item := range items {
		index := int(item.Item - 1)
		next.counts[next.At(index).Status]--
		next.counts[item.Status]++
		if c := index / chunkLen; next.chunks[c] == nil {
			next.chunks[c] = new([chunkLen]*Stage)
		} else if next.chunks[c] == f.chunks[c] {
			next.chunks[c] = new(*f.chunks[c])
		}
		next.chunks[index/chunkLen][index%chunkLen] = item
		if item.waits() {
			next.next = min(next.next, index)
		}
	}
	for next.next < next.Len() && !next.At(next.next).waits() {
		next.next++
	}
	return &next
}

// replanned returns the fan with its failed and rewound items to be done again.
func (f *Fan) replanned(plan *eventsv1.StagePlan) *Fan {
	if f == nil {
		return nil
	}
	rewound := map[int]bool{}
	for _, index := range plan.GetRedo() {
		rewound[int(index)] = true
	}
	var again []*Stage
	for index, item := range f.All() {
		if item.Status != Failed && (item.Status == Pending || !plan.GetRedoAll() && !rewound[index]) {
			continue
		}
		fresh := &Stage{Spec: f.spec, Item: item.Item, Value: item.Value, Attempts: item.Attempts, Last: item.Last}
		if item.Status != Failed {
			fresh.Last = &Failure{Stage: f.spec.GetId(), Item: item.Item, Work: item.Work}
		}
		again = append(again, fresh)
	}
	return f.with(again...)
}

// Unit returns a stage or, if item is not zero, one of its items. It is nil if there is none.
func (s *State) Unit(id string, item int32) *Stage {
	stage := s.Stage(id)
	switch {
	case item == 0:
		return stage
	case stage == nil || item < 0 || int(item) > stage.Fan.Len():
		return nil
	default:
		return stage.Fan.At(int(item - 1))
	}
}

// ForItem returns the loop as if an item were the whole of its stage, for
// whoever briefs or judges it. That is no state of the log. Item zero returns s.
func (s *State) ForItem(id string, item int32) *State {
	if item == 0 || s.Stage(id).Item == item {
		return s
	}
	view, unit := *s, *s.Unit(id, item)
	view.Stages = slices.Clone(s.Stages)
	whole := view.Stage(id)
	unit.Cases, unit.Feedback, unit.Prompt = whole.Cases, whole.Feedback, whole.Prompt
	*whole = unit
	view.runs = unit.own.clipped()
	view.Secrets = slices.Concat(s.Secrets, view.Secrets)
	return &view
}

// change lets edit change a stage, an item, or with no stage nothing but the loop.
func (s *State) change(id string, item int32, edit func(*Stage)) {
	stage := s.Stage(id)
	if item == 0 {
		edit(stage)
		return
	}
	changed := *s.Unit(id, item)
	changed.own = changed.own.clipped()
	edit(&changed)
	stage.Fan = stage.Fan.with(&changed)
}

func (s *State) runsOf(stage *Stage) *runs {
	if stage != nil && stage.Item > 0 {
		return &stage.own
	}
	return &s.runs
}
