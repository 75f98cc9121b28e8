package e2e

import (
	"fmt"
	"strings"
	"testing"
)

type caseStats struct {
	File, Standing        string
	Seen, Given, Recurred int
	Passed                int `json:"passed_first_time"`
	Flagged, Retired      bool
}

func (p *project) stats(name string) caseStats {
	p.Helper()
	return decode[[]caseStats](p, p.run(0, "memory", "stats", name, "--json").out())[0]
}

func TestStatsCountStagesAndRetireListsTheirLoops(t *testing.T) {
	files := oneStage(`grep -o '"word": "[a-z]*"' "$AGENTLOOP_TASK" > out.txt`, "max_retries: 1", "")
	everywhere(t, files, func(p *project, sync func(string)) {
		const name = "negative-cases/CASE-001"
		run := func(want int, id, word string) state {
			return p.run(want, "run", "p.yaml", "tidal power", "--id", id, "--input", "word="+word, "--json").state()
		}
		run(3, "wrote", "bad")
		run(3, "repeated", "bad")
		run(0, "passed", "good")
		want := caseStats{File: p.stats(name).File, Standing: "too_few", Seen: 2, Given: 3, Passed: 1, Recurred: 2}
		equal(p, p.stats(name), want)
		contains(p, p.run(0, "memory", "stats").out(), "FAILURE CAME BACK", "too few to tell")
		// A loop that has reported once is not counted again.
		p.run(3, "resume", "repeated")
		p.run(0, "cancel", "repeated")
		equal(p, p.stats(name), want)

		sync("pull")
		before := p.cases("negative")[0]
		retired := decode[struct{ Loops []state }](p, p.run(0, "memory", "retire", name, "--reason", "it\n- Pinned: true", "--json").out())
		equal(p, fmt.Sprintf("%d %s %s %s", len(retired.Loops), retired.Loops[0].LoopID, retired.Loops[1].LoopID, retired.Loops[2].LoopID), "3 wrote repeated passed")
		lacks(p, strings.Join(run(3, "later", "bad").Stages[0].MemoryConsulted, " "), want.File[len("negative-cases/"):])
		lacks(p, p.run(0, "memory", "search", "tidal power").out(), name)
		equal(p, strings.Count(p.run(0, "memory", "list").out(), "negative-cases/"), 1)
		contains(p, p.run(0, "memory", "retire", "--undo", name).out(), "now in use")
		sync("pull")
		equal(p, p.cases("negative")[0], before)
		contains(p, p.run(0, "memory", "search", "tidal power").out(), name)
	})
}

// gullible fails whenever it is given the misleading case, or not given the helpful one.
const gullible = `name: gullible
max_retries: 0
on_exhausted: fail
agents:
  default:
    command: if grep -q helpful.md "$AGENTLOOP_TASK" && ! grep -q misleading.md "$AGENTLOOP_TASK"; then echo good; else echo bad; fi > out.txt
stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt, contains: good}]}]
`

func TestRealLoopsSinkAPlantedCase(t *testing.T) {
	const planted = ".loop-memory/positive-cases/misleading.md"
	everywhere(t, map[string]string{
		"p.yaml": gullible, planted: "# Invoice rounding\n- Do: round each invoice line.\n",
		".loop-memory/positive-cases/helpful.md": "# Invoice rounding needs whole cents throughout\n- Do: count in cents.\n",
	}, func(p *project, sync func(string)) {
		misleadingLeads := func() bool {
			ranked := p.run(0, "memory", "search", "invoice rounding").out()
			return strings.Index(ranked, "misleading.md") < strings.Index(ranked, "helpful.md")
		}
		equal(p, misleadingLeads(), true)
		for round := 0; p.stats("helpful").Standing != "helps" || !p.stats("misleading").Flagged; round++ {
			if round == 40 {
				p.Fatal(p.run(0, "memory", "stats").out())
			}
			p.sh(fmt.Sprintf("{ echo n; seq %[1]d01 %[1]d10; } > rows.csv; agentloop batch p.yaml rows.csv --goal 'invoice rounding' --out out%[1]d.jsonl || true", round))
		}
		equal(p, misleadingLeads(), false)
		contains(p, p.run(0, "memory", "stats").out(), "FLAGGED", "memory retire")

		p.write(planted, "# Invoice rounding\n- Do: round the total only.\n")
		sync("push")
		equal(p, p.stats("misleading").Standing, "too_few")
	})
}
