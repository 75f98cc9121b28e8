package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// junit returns a line for each test in the latest loop's report, as junitparser reads it. Our own gate must exit so on it.
func (p *project) junit(gateExit int) string {
	p.Helper()
	needs(p, python())
	p.write(p.box+"/gates.xml", p.run(0, "report", "--format", "junit").out())
	p.run(gateExit, "gate", "test_report", p.box+"/gates.xml")
	return p.sh(python() + ` -X utf8 -c 'import sys, junitparser
for suite in junitparser.JUnitXml.fromfile(sys.argv[1]):
    for case in suite:
        print(case.classname, case.name, *[f"{type(r).__name__}: {r.message}" for r in case.result] or ["ok"])' "$BOX/gates.xml"`)
}

const reported = `name: memo
max_retries: 0
inputs: {customer: {private: true}}
environment: {env: [SHOP_TOKEN]}
agents:
  default:
    command: |
      printf 'For ACME\nHoldings, with %s.\033[31m\n' "$SHOP_TOKEN" | tee out.txt > memo.md
      printf '%s' '{"summary": "Wrote to Acme Holdings \u0001]]> <b>"}' > .agentloop/result.json
stages:
  - id: write
    role: Writer
    outputs: [out.txt]
    notes: [memo.md]
    gates: [file: {path: out.txt}, command: {run: 'printf "\1\357\277\276]]><"; cat out.txt; false'}, file: {path: out.txt, not_contains: "{{.inputs.customer}}"}]
  - {id: send, role: Sender, gates: [file: {path: out.txt}, approval]}
`

func TestAReportTellsWhereALoopStandsAndKeepsItsSecrets(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": reported})
	p.env = append(p.env, "SHOP_TOKEN=hunter2-hunter2")
	contains(t, p.run(2, "report").err(), "no loop has run")
	p.run(3, "run", "p.yaml", "Write to Acme Holdings", "--input", "customer=Acme Holdings")
	p.env = p.env[:len(p.env)-1]
	check := func(gateExit int, inMarkdown, inJUnit []string) {
		t.Helper()
		markdown := p.run(0, "report").out()
		contains(t, markdown, inMarkdown...)
		contains(t, p.junit(gateExit), inJUnit...)
		lacks(t, strings.ToLower(markdown+p.boxed("gates.xml")), "acme", "holdings", "hunter2", "\x1b", "\x01")
	}
	check(1, []string{"**Not verified: the loop needs a person. Its retries are spent.**", "Write to [private]", "`command` failed", "`approval` did not run"},
		[]string{"memo.write file ok\nmemo.write command Failure: ", "memo.write file (2) ", "memo.send file Skipped", "memo completed Failure"})
	contains(t, p.boxed("gates.xml"), "]]&gt;&lt;For [private]")

	p.run(3, "approve", "--override")
	check(1, []string{"waits for approval", "`approval` waits for a person"}, []string{"memo.send file ok\nmemo.send approval Skipped: waits for a person"})
	p.run(0, "approve")
	check(1, []string{"**Not verified: a person accepted work that failed its gates.**", "**overridden by**", "`memo.md`", "For [private]", "- `out.txt` added"},
		[]string{"memo.write command Failure", "memo.send approval ok", "memo completed ok"})

	equal(t, decode[struct{ Report string }](t, p.run(0, "report", "--json").out()).Report, p.run(0, "report").out())
	contains(t, p.run(2, "report", "--format", "pdf").err(), "markdown or junit")
}

func TestAReportIsInItsLoopsLanguageAndFitsAPullRequest(t *testing.T) {
	var agents, stages strings.Builder
	for n := range 30 {
		fmt.Fprintf(&agents, "  a%d: {template: {n%[1]d.md: '{{.goal}}'}}\n", n)
		fmt.Fprintf(&stages, "  - {id: s%d, role: R, needs: [], agent: a%[1]d, notes: [n%[1]d.md], gates: [file: {path: n%[1]d.md}]}\n", n)
	}
	p := newProject(t, map[string]string{"p.yaml": "agents:\n" + agents.String() + "stages:\n" + stages.String()})
	p.run(0, "run", "p.yaml", strings.Repeat("長い`目的`です。", 2000), "--input", "language=ja")
	markdown := p.run(0, "report").out()
	contains(t, markdown, "**検証済み", "| `s29` | 1 | `file` 合格 |", "### 概要\n\n`n29.md`", "長さの制限により 28 件を省略")
	equal(t, len(markdown) <= 60_000, true)
	equal(t, strings.Count(p.junit(0), " ok\n"), 31)
}

func TestAViewerGetsNoReportThatCouldShowAPrivateInput(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "", "p.yaml": `
inputs: {customer: {private: true}}
agents: {default: {template: {memo.md: "Dear {{.inputs.customer}}"}}}
stages: [{id: write, role: Writer, notes: [memo.md], gates: [file: {path: memo.md}]}]
`})
	s := newSite(p)
	s.write(accessFile, "namespaces:\n  a: {}\n")
	submitter, viewer := s.mint("a", "ci", "submitter"), s.mint("a", "eye", "viewer")
	s.address = s.serve("--config", accessFile).address
	p.use(s)
	p.as("a", submitter).run(0, "run", "p.yaml", "--input", "customer=Acme Holdings")
	contains(t, p.as("a", submitter).run(0, "report").out(), "Dear [private]")
	contains(t, p.as("a", viewer).run(4, "report").err(), "submitter's token")
}
