package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	shopReport  = "An order of exactly $50 is charged for shipping: `Total(5000)` returns 5500, want 5000."
	shopRefusal = "red_green: the change breaks example.com/shop: TestBannerNamesTheMissingAmount"
	shopMistake = "freeShippingFrom = 4999"
	shopRepair  = "subtotal >= freeShippingFrom"
)

func TestTheDemoLearnsFromARefusedPatch(t *testing.T) {
	p := newProject(t, nil)
	p.env = append(p.env, "TMPDIR="+t.TempDir())
	p.dir = repoRoot
	output := p.sh("sh examples/demo.sh")
	contains(t, output, "no language model", shopRefusal)

	_, scratch, named := strings.Cut(output, "Look around in ")
	equal(t, named, true)
	p.dir = strings.TrimSpace(scratch)

	loops := decode[[]state](t, p.run(0, "list", "--json").out())
	equal(t, len(loops), 2)
	first, second := p.status(loops[1].LoopID), p.status(loops[0].LoopID)
	equal(t, first.Metrics.TotalCycles, 2)
	equal(t, second.Metrics.TotalCycles, 1)

	negative, positive := p.cases("negative"), p.cases("positive")
	equal(t, len(negative), 1)
	contains(t, negative[0], shopRefusal, "\n+\t"+shopMistake, "What passed instead", shopRepair)
	equal(t, len(positive), 1)
	contains(t, positive[0], "\n+\tif "+shopRepair)

	contains(t, p.read("checkout.go"), shopRepair)
	lacks(t, p.read("checkout.go"), shopMistake)
	contains(t, p.sh("go test -v ./..."), "--- PASS: TestReportedTotal")
}

// The control for the demo: all else that a first run leaves behind is no help to a second.
func TestWithoutMemoryTheDemosMistakeIsMadeAgain(t *testing.T) {
	p := newProject(t, nil)
	p.env = append(p.env, "SHOP="+filepath.Join(repoRoot, "examples", "shop"))
	p.sh(`cp -R "$SHOP/." .`)
	for range 2 {
		equal(t, p.run(0, "run", "bugfix", shopReport, "--json").state().Metrics.TotalCycles, 2)
		negative := p.cases("negative")
		equal(t, len(negative), 1)
		contains(t, negative[0], shopRefusal, shopMistake)
		if err := os.RemoveAll(filepath.Join(p.dir, ".loop-memory")); err != nil {
			t.Fatal(err)
		}
	}
}
