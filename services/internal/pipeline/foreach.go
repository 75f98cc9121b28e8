package pipeline

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	// DefaultItems is the most items in a fan-out, unless the settings say otherwise.
	DefaultItems    = 100_000
	defaultParallel = 256
	mostItems       = 1 << 30
)

func (s *stage) readForEach(fields yamlfile.Fields, maxItems int) {
	list, parallel, tolerated := fields.Get("for_each"), fields.Get("max_parallel"), fields.Get("tolerate_failures")
	if !list.Given() {
		for key, value := range map[string]yamlfile.Value{"max_parallel": parallel, "tolerate_failures": tolerated} {
			if value.Given() {
				value.Problem(`%s is for a fan-out; add "for_each: FILE" or "for_each: inputs.NAME", or remove it`, key)
			}
		}
		return
	}
	forEach := &eventsv1.ForEach{MaxParallel: int32(parallel.Int(defaultParallel, 1, mostItems)), MaxItems: int32(min(maxItems, mostItems))}
	s.spec.ForEach, s.forEachAt = forEach, list.At()
	if !list.IsScalar() || strings.Contains(list.Spelling(), "{{") {
		list.Problem(`for_each names a list, and is no template or list itself; write "for_each: items.json" or "for_each: inputs.NAME"`)
	} else if name, isInput := strings.CutPrefix(strings.TrimPrefix(list.Word(""), "."), "inputs."); isInput && name != "json" {
		forEach.Input = name
	} else {
		forEach.File = wellformed.ReadPath(list)
	}
	var text string
	if tolerated.IsScalar() {
		text = width.Fold.String(tolerated.Word(""))
	}
	if share, isShare := strings.CutSuffix(text, "%"); !isShare {
		forEach.Tolerated = int32(tolerated.Int(0, 0, mostItems))
	} else if percent, err := strconv.ParseFloat(strings.TrimSpace(share), 64); err == nil && percent >= 0 && percent <= 100 {
		forEach.ToleratedPercent = percent
	} else {
		tolerated.Problem("tolerate_failures is %s; write a number of items, or a share from 0%% to 100%%", yamlfile.Quote(tolerated.Spelling()))
	}
}

// checkFanOut refuses what could never run, or would leave a change that no gate has seen whole.
func (g *graph) checkFanOut(i int, workspace eventsv1.Workspace) {
	s := g.stages[i]
	for n, spec := range s.spec.GetGates() {
		if from, known := g.index[gate.TestsFrom(spec)]; known && g.stages[from].spec.GetForEach() != nil {
			g.problems.Add(s.gateAt[n].options["tests_from"], "tests_from names the fan-out %q, whose items have no one set of tests; name another stage", g.ids[from])
		}
	}
	if s.spec.GetForEach() == nil {
		return
	}
	project := workspace == eventsv1.Workspace_WORKSPACE_PROJECT
	if project && !slices.ContainsFunc(g.earlier, func(earlier *big.Int) bool { return earlier.Bit(i) == 1 }) {
		g.problems.Add(s.forEachAt, "a project pipeline cannot end in a fan-out, since no gate would see the items' changes together; "+
			"add a stage after %s that runs the whole suite", s.name())
	}
	file := s.spec.GetForEach().GetFile()
	if file == "" || project {
		return
	}
	for n, maker := range g.stages {
		declares := slices.ContainsFunc(wellformed.United(maker.spec.GetOutputs(), maker.spec.GetNotes()), func(name string) bool { return loop.Within(file, name) })
		if g.earlier[i].Bit(n) == 1 && (declares || maker.spec.GetForEach() != nil && loop.Within(file, g.ids[n])) {
			return
		}
	}
	g.problems.Add(s.forEachAt, "for_each names %s, which no stage that %s needs hands on; add it to such a stage's outputs, or write inputs.NAME",
		yamlfile.Quote(file), s.name())
}
