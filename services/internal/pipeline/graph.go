package pipeline

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// graph is the stages and what they need, by their index in the file.
type graph struct {
	stages   []*stage
	ids      []string
	index    map[string]int
	problems *yamlfile.Problems
	// earlier has a bit for each stage needed, directly or through others. It
	// is nil until the stage has been walked.
	earlier []*big.Int
	// path is the chain of stages being walked.
	path   []int
	onPath []bool
}

func checkGraph(stages []*stage, workspace eventsv1.Workspace, problems *yamlfile.Problems) (warnings []string) {
	g := graph{
		stages: stages, index: map[string]int{}, problems: problems,
		earlier: make([]*big.Int, len(stages)), onPath: make([]bool, len(stages)),
	}
	before := problems.Count()
	g.indexStages()
	for i := range stages {
		g.walk(i)
	}
	// In a broken graph, the other checks would blame the innocent.
	if problems.Count() > before || len(g.ids) < len(stages) {
		return nil
	}
	for i := range stages {
		g.checkReferences(i)
		g.checkFanOut(i, workspace)
	}
	if workspace == eventsv1.Workspace_WORKSPACE_PROJECT {
		g.checkOneEnd()
		return nil
	}
	g.checkHarvests()
	return g.rivalOutputs()
}

func (g *graph) indexStages() {
	for i, s := range g.stages {
		id := s.spec.GetId()
		if first, taken := g.index[id]; taken {
			g.problems.Add(s.at, "duplicate stage id %q, first used on line %d; rename one", id, g.stages[first].at.Line)
		} else if id != "" {
			g.index[id], g.ids = i, append(g.ids, id)
		}
	}
}

func (g *graph) walk(i int) {
	if g.earlier[i] != nil {
		return
	}
	g.earlier[i], g.onPath[i], g.path = new(big.Int), true, append(g.path, i)
	s := g.stages[i]
	for n, id := range s.spec.GetNeeds() {
		switch needed, known := g.index[id]; {
		case g.problems.Full():
		case !known:
			g.problems.Add(s.needAt[n], "%s needs the unknown stage %s; %s", s.name(), yamlfile.Quote(id), yamlfile.Suggest(id, g.ids))
		case g.onPath[needed]:
			g.problems.Add(s.needAt[n], `the stages form a cycle: %s; remove one of these needs (a stage without "needs" needs the one above it)`, g.cycleTo(needed))
		default:
			g.walk(needed)
			g.earlier[i].Or(g.earlier[i], g.earlier[needed]).SetBit(g.earlier[i], needed, 1)
		}
	}
	g.onPath[i], g.path = false, g.path[:len(g.path)-1]
}

func (g *graph) cycleTo(start int) string {
	const shown = 6
	var ids []string
	for _, i := range g.path[slices.Index(g.path, start):] {
		ids = append(ids, g.stages[i].spec.GetId())
	}
	if len(ids) > 2*shown {
		ids = slices.Replace(ids, shown, len(ids)-shown, "...")
	}
	return strings.Join(append(ids, ids[0]), " -> ")
}

func (g *graph) checkReferences(i int) {
	s := g.stages[i]
	if id := s.spec.GetOnFail(); id != "" && id != s.spec.GetId() {
		g.checkEarlier(i, "on_fail", id, s.onFailAt)
	}
	for n, spec := range s.spec.GetGates() {
		if id := gate.TestsFrom(spec); id != "" {
			g.checkEarlier(i, "tests_from", id, s.gateAt[n].options["tests_from"])
		}
	}
}

func (g *graph) checkEarlier(i int, key, id string, at yamlfile.Position) {
	switch other, known := g.index[id]; {
	case g.problems.Full():
	case !known:
		g.problems.Add(at, "%s names the unknown stage %s; %s", key, yamlfile.Quote(id), yamlfile.Suggest(id, g.ids))
	case g.earlier[i].Bit(other) == 0:
		g.problems.Add(at, "%s names %q, which %s does not need, directly or through others; name an earlier stage that it needs", key, id, g.stages[i].name())
	}
}

func (g *graph) checkOneEnd() {
	needed := new(big.Int)
	for _, earlier := range g.earlier {
		needed.Or(needed, earlier)
	}
	var ends []string
	for i, id := range g.ids {
		if needed.Bit(i) == 0 {
			ends = append(ends, id)
		}
	}
	if len(ends) > 1 {
		last := g.stages[g.index[ends[len(ends)-1]]]
		g.problems.Add(last.at, "a project pipeline must end in one stage, but this ends in %d (%s); add a last stage that needs them all",
			len(ends), yamlfile.List(ends))
	}
}

// checkHarvests is for an empty workspace, where only outputs and notes are handed on.
func (g *graph) checkHarvests() {
	makers := map[string][]int{}
	for i, s := range g.stages {
		for _, file := range wellformed.United(s.spec.GetOutputs(), s.spec.GetNotes()) {
			makers[file] = append(makers[file], i)
		}
	}
	for i, s := range g.stages {
		for _, label := range slices.Sorted(maps.Keys(s.harvestAt)) {
			file, _ := SplitHarvest(s.spec.GetHarvest()[label])
			seen := func(maker int) bool { return maker == i || g.earlier[i].Bit(maker) == 1 }
			if file != "" && !slices.ContainsFunc(makers[file], seen) {
				g.problems.Add(s.harvestAt[label], "harvest names %s, which neither %s nor a stage it needs hands on; add the file to outputs or notes",
					yamlfile.Quote(file), s.name())
			}
		}
	}
}

// rivalOutputs warns of files that two stages write and no stage brings together.
func (g *graph) rivalOutputs() (warnings []string) {
	makers := map[string]int{}
	for i, s := range g.stages {
		if s.spec.GetForEach() != nil {
			continue
		}
		for _, file := range s.spec.GetOutputs() {
			first, made := makers[file]
			if !made {
				makers[file] = i
			} else if first >= 0 && !g.meet(first, i) {
				makers[file] = -1
				warnings = append(warnings, fmt.Sprintf("stages %s and %s both write %s and no stage needs both, so the result holds only one; "+
					"name the files apart, or take each with `artifacts --stage`", g.ids[first], g.ids[i], yamlfile.Quote(file)))
			}
		}
	}
	return warnings
}

// meet reports whether some stage sees the work of both a and b.
func (g *graph) meet(a, b int) bool {
	for i, earlier := range g.earlier {
		if (i == a || earlier.Bit(a) == 1) && (i == b || earlier.Bit(b) == 1) {
			return true
		}
	}
	return false
}
