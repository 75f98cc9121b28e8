package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// secondTry passes only when it has been given the case of its first failure.
const secondTry = `name: note
workspace: project
agents:
  default:
    command: |
      cat > "$BOX/prompt-$AGENTLOOP_LOOP_ID-$AGENTLOOP_CYCLE"
      if grep -q negative-cases "$AGENTLOOP_TASK"; then cat big.txt .agentloop/inputs/extra > note.txt; else echo draft > note.txt; fi
stages:
  - {id: write, role: Writer, outputs: [note.txt], gates: [command: {run: "grep -q uploaded note.txt"}]}
`

func TestALoopRunsAcrossSeparateProcessesOnThreeNATSNodes(t *testing.T) {
	big := strings.Repeat("a line of the snapshot\n", 50_000)
	p := newProject(t, map[string]string{"note.yaml": secondTry, "big.txt": big, "extra.txt": "uploaded\n"})
	s := newSite(p)
	_, redis := s.redis()
	_, nats := s.nats(3, "")
	services := s.serveApart(2, "--no-auth", "--nats", nats, "--redis", redis)
	s.worker()
	s.address = services["dispatcher"][1].address
	s.worker()
	s.address = services["gateway"][1].address
	p.use(s)

	ended := p.run(0, "run", "note.yaml", "write the note", "--input", "extra=@extra.txt", "--apply", "--json").state()
	equal(t, ended.Metrics.TotalCycles, 2)
	equal(t, p.read("note.txt"), big+"uploaded\n")
	equal(t, decode[state](t, p.read("etapas.json")).Status, "completed")
	equal(t, len(p.cases("negative")), 0)
	contains(t, p.run(0, "memory", "list").out(), "negative-cases/CASE-001")
	contains(t, p.run(0, "status").out(), "Lessons, in the server's memory")

	const loops = 12
	for i := range loops {
		gateway := services["gateway"][i%2].address
		p.run(0, "run", "note.yaml", "write the note", "--input", "extra=@extra.txt", "--id", fmt.Sprint("n", i), "--detach", "--server", gateway)
	}
	for i := range loops {
		equal(t, p.run(0, "resume", fmt.Sprint("n", i), "--json").state().Metrics.TotalCycles, 1)
	}
	equal(t, len(decode[[]state](t, p.run(0, "list", "--status", "completed", "--json").out())), loops+1)
	contains(t, p.run(0, "workers").out(), "default: ", "2 workers")
}

func TestOneProcessServesEveryNamespace(t *testing.T) {
	p := newProject(t, map[string]string{"note.yaml": secondTry, "big.txt": "", "extra.txt": "uploaded\n"})
	serveAll(p, "--no-auth")
	for _, namespace := range []string{"default", "team-b"} {
		ended := p.run(0, "run", "note.yaml", "write the note", "--input", "extra=@extra.txt", "--namespace", namespace, "--id", "same", "--json").state()
		equal(t, ended.Metrics.TotalCycles, 2)
	}
	contains(t, p.run(0, "recheck").out(), "write")
}
