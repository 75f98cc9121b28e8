package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// invoiceNote passes only when it has been given a negative case.
const invoiceNote = `name: note
agents:
  default:
    command: |
      cat > "$BOX/prompt-$AGENTLOOP_LOOP_ID-$AGENTLOOP_CYCLE"
      if grep -q negative-cases "$AGENTLOOP_TASK"; then echo cents; else echo floats; fi > note.txt
stages:
  - {id: write, role: Writer, outputs: [note.txt], gates: [file: {path: note.txt, contains: cents}]}
`

type syncedCase struct{ File, Action, Cause, Copy string }

func (p *project) sync(want int, args ...string) []syncedCase {
	p.Helper()
	return decode[[]syncedCase](p, p.run(want, append([]string{"memory", "--json"}, args...)...).out())
}

func TestALessonIsPulledEditedAndPushedToTheNextAgent(t *testing.T) {
	const goal, advice = "round the invoice totals", "ask finance about half cents"
	p := newProject(t, map[string]string{"note.yaml": invoiceNote})
	s := newSite(p)
	_, nats := s.nats(1, "")
	services := s.serveApart(2, "--no-auth", "--nats", nats)
	s.worker("--namespace", "team-a")
	s.worker("--namespace", "team-b")
	p.use(s)
	p.env = append(p.env, "AGENTLOOP_NAMESPACE=team-a")

	equal(t, p.run(0, "run", "note.yaml", goal, "--json").state().Metrics.TotalCycles, 2)
	equal(t, len(p.cases("negative")), 0)
	pulled := p.sync(0, "pull")
	equal(t, len(pulled), 2)
	lesson := pulled[0].File
	contains(t, pulled[0].Action+" "+lesson, "created negative-cases/CASE-001")
	path := filepath.Join(".loop-memory", lesson)
	p.write(path, "\ufeff"+strings.ReplaceAll(p.read(path), "\n", "\r\n"))
	equal(t, len(p.sync(0, "push")), 0)
	p.write(path, p.read(path)+"- Do: "+advice+"\r\n")
	contains(t, p.run(0, "memory", "push").out(), "updated", lesson)

	// The second gateway asks the second memory service.
	other := services["gateway"][1].address
	contains(t, p.run(0, "memory", "list", "--json", "--server", other).out(), advice)
	contains(t, p.run(0, "memory", "search", "finance", "--server", other).out(), lesson)
	equal(t, p.run(0, "run", "note.yaml", goal, "--id", "next", "--server", other, "--json").state().Metrics.TotalCycles, 1)
	contains(t, p.boxed("prompt-next-1"), advice)

	equal(t, strings.TrimSpace(p.run(0, "memory", "list", "--json", "--namespace", "team-b").out()), "[]")
	equal(t, p.run(0, "run", "note.yaml", goal, "--id", "apart", "--namespace", "team-b", "--json").state().Metrics.TotalCycles, 2)
	lacks(t, p.boxed("prompt-apart-1")+p.boxed("prompt-apart-2"), advice)
}

func TestAConflictOverACaseIsNamedAndSettled(t *testing.T) {
	const file, other = "negative-cases/端数 処理.md", "positive-cases/cents.md"
	const path, text = ".loop-memory/" + file, "# Case: Floats lost a cent\n"
	first, second := newProject(t, map[string]string{path: text}), projectFor(t, map[string]string{})
	for _, verb := range []string{"push", "pull"} {
		contains(t, first.run(2, "memory", verb).err(), "--server")
	}
	s := serveAll(first, "--no-auth", "--workers", "0")
	second.use(s)
	equal(t, first.sync(0, "push")[0], syncedCase{File: file, Action: "created"})
	equal(t, len(second.sync(0, "pull", "--dry-run")), 1)
	lacks(t, second.sh("ls -A"), ".loop-memory", ".agentloop")
	second.run(0, "memory", "pull")

	// Another spelling of the address has the same base.
	first.write(path, text+"- Do: count cents\n")
	first.run(0, "memory", "push", "--server", "http://"+s.address+"/")
	second.write(path, text+"- Don't: sum floats\n")
	second.write(".loop-memory/"+other, text)
	refused := second.run(1, "memory", "push")
	contains(t, refused.out(), "conflict", "created")
	contains(t, refused.err(), file, "changed both", "memory push --force '"+file+"'")
	theirs := second.sync(1, "pull")[0].Copy
	equal(t, second.read(theirs), first.read(path))
	contains(t, second.run(2, "memory", "push", "--force").err(), "needs the files")

	merged := second.read(theirs) + "- Don't: sum floats\n"
	second.write(path, merged)
	second.run(0, "memory", "push", "--force", "./"+path)
	equal(t, len(first.sync(0, "pull")), 2)
	equal(t, first.read(path), merged)
}
