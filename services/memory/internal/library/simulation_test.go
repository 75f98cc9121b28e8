package library_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const (
	misleading = "positive-cases/misleading.md"
	helpful    = "positive-cases/helpful.md"
	seeds      = 200
	runs       = 200
)

// world says how likely a loop is to pass first time: with neither case, the helpful one, the misleading one, and both.
type world struct{ neither, helped, misled, both float64 }

// simulate runs loops that both cases bear on. It returns their uses, the run at which the misleading case was first
// flagged, and how many of the last 50 loops passed.
func (w world) simulate(view *library.View, seed uint64) (uses map[string]*eventsv1.CaseUse, flaggedAt, passedLate int) {
	random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // a seeded simulation
	flaggedAt = runs + 1
	for run := 1; run <= runs; run++ {
		hits := view.Select(library.Query{Text: "invoice rounding", Uses: uses, Loop: fmt.Sprint(seed, "-", run)}, 3, 1<<20)
		given := map[string]bool{}
		for _, hit := range hits {
			given[hit.File] = !hit.Withheld
		}
		chance := map[[2]bool]float64{{false, false}: w.neither, {true, false}: w.helped, {false, true}: w.misled, {true, true}: w.both}
		one := &eventsv1.Loops{Total: 1}
		if random.Float64() < chance[[2]bool{given[helpful], given[misleading]}] {
			if one.Clean = 1; run > runs-50 {
				passedLate++
			}
		}
		report := map[string]*eventsv1.CaseUse{}
		for _, hit := range hits {
			use := &eventsv1.CaseUse{Version: hit.Version()}
			switch report[hit.File] = use; {
			case hit.Withheld:
				use.Withheld = one
			case hit.OnTrial:
				use.Given = one
			default:
				use.Usual = one
			}
		}
		if uses = loop.AddUses(uses, report); view.Case(misleading).Standing(uses) == servicev1.Standing_STANDING_FLAGGED {
			flaggedAt = min(flaggedAt, run)
		}
	}
	return uses, flaggedAt, passedLate
}

// With -v this prints the table in docs/worth.md.
func TestAMisleadingCaseSinksAndAHelpfulOneStays(t *testing.T) {
	p := newProject(t)
	p.write(misleading, "# Invoice rounding\n- Do: round each invoice line.\n")
	p.write(helpful, "# Invoice rounding needs whole cents throughout\n- Do: count in cents.\n")
	view := p.view()
	if first := view.Rank(library.Query{Text: "invoice rounding"}, 0)[0].File; first != misleading {
		t.Fatalf("%s starts on top, so nothing could sink below it", first)
	}
	for _, w := range []world{{.6, .9, 0, 0}, {.6, .9, .2, .3}, {.6, .8, .4, .6}, {.1, .4, .02, .1}} {
		var flaggedAt []int
		var sunk, stayed, passedLate int
		for seed := range uint64(seeds) {
			uses, at, passed := w.simulate(view, seed)
			flaggedAt, passedLate = append(flaggedAt, at), passedLate+passed
			if view.Rank(library.Query{Text: "invoice rounding", Uses: uses}, 0)[0].File == helpful && view.Case(misleading).Standing(uses) == servicev1.Standing_STANDING_FLAGGED {
				sunk++
			}
			if view.Case(helpful).Standing(uses) != servicev1.Standing_STANDING_FLAGGED {
				stayed++
			}
		}
		slices.Sort(flaggedAt)
		late := float64(passedLate) / (seeds * 50)
		t.Logf("%+v: flagged by run %d (median), %d (nine in ten); of %d seeds it ends sunk in %d, and the helpful case unflagged in %d; the last 50 loops pass %.0f%%",
			w, flaggedAt[seeds/2], flaggedAt[seeds*9/10], seeds, sunk, stayed, 100*late)
		if sunk < seeds*9/10 || stayed < seeds*9/10 || late < (w.both+w.helped)/2 {
			t.Errorf("%+v: the record does not tell the two apart", w)
		}
	}
}
