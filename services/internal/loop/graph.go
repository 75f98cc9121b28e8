package loop

import (
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// graph is a pipeline's needs, by the stages' positions. It never changes.
type graph struct {
	index map[string]int
	needs [][]int
	// order puts every stage after those that it needs.
	order []int
}

func newGraph(stages []*eventsv1.Stage) *graph {
	g := &graph{index: make(map[string]int, len(stages)), needs: make([][]int, len(stages))}
	for i, stage := range stages {
		g.index[stage.GetId()] = i
	}
	seen := make([]bool, len(stages))
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, id := range stages[i].GetNeeds() {
			g.needs[i] = append(g.needs[i], g.index[id])
			visit(g.index[id])
		}
		g.order = append(g.order, i)
	}
	for i := range stages {
		visit(i)
	}
	return g
}

// Upstream returns the stages that a stage needs, directly or through others,
// each after those that it needs itself.
func (s *State) Upstream(id string) []*Stage {
	self := s.graph.index[id]
	needed := make([]bool, len(s.Stages))
	for _, i := range slices.Backward(s.graph.order) {
		if i == self || needed[i] {
			for _, need := range s.graph.needs[i] {
				needed[need] = true
			}
		}
	}
	var upstream []*Stage
	for _, i := range s.graph.order {
		if needed[i] {
			upstream = append(upstream, &s.Stages[i])
		}
	}
	return upstream
}

// Needs reports whether a stage needs an earlier one, directly or through others.
func (s *State) Needs(id, earlier string) bool {
	return slices.Contains(s.Upstream(id), s.Stage(earlier))
}

// ToRun returns, in the pipeline's order, the stages that the next plan must
// run: those without work to keep, those rewound, and all that need any of them.
func (s *State) ToRun(rewound ...string) []*Stage {
	runs := make([]bool, len(s.Stages))
	for _, id := range rewound {
		if i, ok := s.graph.index[id]; ok {
			runs[i] = true
		}
	}
	for _, i := range s.graph.order {
		kept := slices.Contains([]StageStatus{Passed, Held, Awaiting}, s.Stages[i].Status)
		runs[i] = runs[i] || !kept || slices.ContainsFunc(s.graph.needs[i], func(need int) bool { return runs[need] })
	}
	var stages []*Stage
	for i := range s.Stages {
		if runs[i] {
			stages = append(stages, &s.Stages[i])
		}
	}
	return stages
}

// ready reports whether a stage waits for nothing but its turn.
func (s *State) ready(i int) bool {
	return s.Stages[i].waits() &&
		!slices.ContainsFunc(s.graph.needs[i], func(need int) bool { return s.Stages[need].Status != Passed })
}

func (s *Stage) waits() bool {
	return s.Status == Pending || s.Status == Held
}
