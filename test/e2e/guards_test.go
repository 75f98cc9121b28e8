package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// everywhere runs a test embedded, and against separate services with two replicas each. A cluster gets the folder's cases.
func everywhere(t *testing.T, files map[string]string, test func(p *project, sync func(verb string))) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(newProject(t, files), func(string) {}) })
	t.Run("cluster", func(t *testing.T) {
		p := newProject(t, files)
		s := newSite(p)
		_, nats := s.nats(1, "")
		s.serveApart(2, "--no-auth", "--nats", nats)
		s.worker()
		p.use(s)
		p.run(0, "memory", "push")
		test(p, func(verb string) { p.run(0, "memory", verb) })
	})
}

// appends adds its input to app.js, and on a retry a safe line instead.
const appends = `workspace: project
domain: engineering
agents:
  default:
    command: |
      cat > "$BOX/prompt"
      if [ "$AGENTLOOP_CYCLE" = 1 ]; then cat .agentloop/inputs/line; else echo 'cookies.set(token)'; fi >> app.js
stages:
  - {id: edit, role: Engineer, gates: [command: {run: '! grep -q innerHTML app.js'}]}
`

const tokenGuard = "negative-cases/CASE-001-tokens.md"

func (p *project) appending(pipeline, line string) *process {
	p.Helper()
	p.write("line.txt", line+"\n")
	return p.run(0, "run", pipeline, "keep gardeners signed in", "--input", "line=@line.txt", "--json")
}

func TestAGuardRefusesWorkThatPassesItsGates(t *testing.T) {
	everywhere(t, map[string]string{
		"p.yaml": appends, "sales.yaml": strings.Replace(appends, "engineering", "sales", 1), "app.js": "localStorage.setItem('oldToken', 1)\n",
		".loop-memory/" + tokenGuard:                  "# ケース：Script injection\r\n・ドメイン：エンジニアリング\r\n・Guard：`localStorage\\.setItem\\(.*[Tt]oken`\r\n",
		".loop-memory/negative-cases/CASE-002-bad.md": "# Case: Unclosed\n- **Guard:** `eval(`\n",
	}, func(p *project, _ func(string)) {
		const mistake = "  localStorage.setItem('token', t)"
		refused := p.appending("p.yaml", mistake)
		equal(p, refused.state().Metrics.TotalCycles, 2)
		contains(p, refused.err(), "guard failed", tokenGuard, "app.js:2", "strengthened "+tokenGuard, "the guard of negative-cases/CASE-002-bad.md is not enforced")
		contains(p, p.boxed("prompt"), "Script injection", "no line that you add matches")
		equal(p, strings.Count(p.run(0, "memory", "list").out(), "negative-cases/"), 2)

		equal(p, p.appending("p.yaml", "localStorage.setItem('theme', t)").state().Metrics.TotalCycles, 1)
		equal(p, p.appending("sales.yaml", mistake).state().Metrics.TotalCycles, 1)
		p.run(0, "memory", "retire", tokenGuard)
		equal(p, p.appending("p.yaml", mistake).state().Metrics.TotalCycles, 1)
	})
}

func TestAProposedGuardWarnsUntilItIsPromoted(t *testing.T) {
	everywhere(t, map[string]string{
		"p.yaml": appends, "lax.yaml": strings.Replace(appends, "innerHTML", "nothing", 1), "app.js": "start()\n",
	}, func(p *project, sync func(string)) {
		const mistake, pattern = "page.innerHTML = name", "`\\bpage\\.innerHTML\\s+=\\s+name\\b`"
		equal(p, p.appending("p.yaml", mistake).state().Metrics.TotalCycles, 2)
		sync("pull")
		proposed := p.cases("negative")[0]
		contains(p, proposed, "- **Proposed guard:** "+pattern)

		warned := p.appending("lax.yaml", mistake)
		equal(p, warned.state().Metrics.TotalCycles, 1)
		contains(p, warned.err(), "a proposed guard warns", "negative-cases/CASE-001", "memory promote")
		contains(p, p.run(2, "memory", "promote", "CASE-001").err(), "could be any of 2 cases")
		contains(p, p.run(2, "memory", "promote", "positive-cases/CASE-001").err(), "proposes no guard")
		contains(p, p.run(0, "memory", "promote", "negative-cases/CASE-001").out(), "now refuses")
		contains(p, p.run(0, "memory", "promote", ".loop-memory/negative-cases/case-001").out(), "already refuses")
		sync("pull")
		equal(p, p.cases("negative")[0], strings.Replace(proposed, "Proposed guard", "Guard", 1))
		equal(p, p.appending("lax.yaml", mistake).state().Metrics.TotalCycles, 2)
	})
}

func TestNoGuardSpellsOutAPrivateInput(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": appends + "inputs: {line: {private: true}}", "app.js": "start()\n"})
	equal(t, p.appending("p.yaml", "page.innerHTML = 'Acme Holdings'").state().Metrics.TotalCycles, 2)
	lacks(t, p.cases("negative")[0], "Acme", "Proposed guard")
}

func TestAGuardIsProposedForALineWithWideSpaces(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": appends, "app.js": "start()\n"})
	p.appending("p.yaml", "page.innerHTML = '山田\u3000様'")
	contains(t, p.cases("negative")[0], "- **Proposed guard:** `\\bpage\\.innerHTML\\s+=\\s+'山田\u3000様'`")
	contains(t, p.appending("p.yaml", "page.innerHTML = '山田\u3000様'").err(), "a proposed guard warns")
}

func TestThousandsOfGuardsAreAllEnforced(t *testing.T) {
	var guards strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&guards, "- **Guard:** `forbidden%d\\(`\n", i)
	}
	p := newProject(t, map[string]string{"p.yaml": appends, "app.js": "start()\n", ".loop-memory/" + tokenGuard: "# Case: Old calls\n" + guards.String()})
	contains(t, p.appending("p.yaml", strings.Repeat("allowed()\n", 3000)+"forbidden4999()").err(), "guard failed", "app.js:3002")
}

func TestPinnedCasesAreAlwaysGivenInTheirDomain(t *testing.T) {
	files := oneStage("echo good > out.txt", "domain: sales", "")
	files["agentloop.yaml"] = "case_budget: 1KiB\ncases_per_stage: 1\n"
	for name, lines := range map[string]string{"a": "- **Domain:** セールス", "b": "", "c": "- **Domain:** sales", "d": "- **Domain:** research", "e": "- **Retired:** yes"} {
		files[".loop-memory/positive-cases/"+name+".md"] = "# Case: House rule\n- **Pinned:** true\n" + lines + "\n\n" + strings.Repeat("Be kind. ", 200)
	}
	everywhere(t, files, func(p *project, _ func(string)) {
		equal(p, strings.Join(p.run(0, "run", "p.yaml", "submarines", "--json").state().Stages[0].MemoryConsulted, " "), "a.md b.md c.md")
	})
}
