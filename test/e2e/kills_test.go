package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// mended fails once, for a reason of the loop's own, and then hands on what a fan-out checks.
const mended = `name: mended
agents:
  default:
    command: |
      if [ "$AGENTLOOP_CYCLE" = 1 ]; then echo "no_such_$AGENTLOOP_LOOP_ID" >&2; exit 1; fi
      seq 3000 > big.txt; echo '[1, 2, 3]' > list.json; echo "$AGENTLOOP_LOOP_ID" > id.txt
  each: {template: {item.txt: "{{.item}}"}}
stages:
  - {id: make, role: Maker, outputs: [big.txt, list.json, id.txt], gates: [command: {run: grep -q 3000 big.txt}]}
  - {id: each, role: Item, agent: each, for_each: list.json, outputs: [item.txt], gates: [file: {path: item.txt}]}
`

// letters names a number without digits, which a failure's signature would ignore.
func letters(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, strconv.Itoa(n))
}

func TestCommandsKilledAtRandomLoseAndTearNothing(t *testing.T) {
	wanted, _ := strconv.Atoi(cmp.Or(os.Getenv("KILLS"), "24"))
	p := newProject(t, map[string]string{"mended.yaml": mended, "agentloop.yaml": "lease: 2s\nredeliveries: 1000\n"})
	began := time.Now()
	p.run(0, "run", "mended.yaml", "timing", "--id", "timing")
	// Three loops at once take longer than one did.
	span := 2 * time.Since(began)

	var mu sync.Mutex
	var lanes sync.WaitGroup
	kills, loops := 0, 0
	// acknowledged holds the loops that a command has shown, which the store cannot be asked for.
	acknowledged := map[string]bool{}
	for lane := range uint64(3) {
		random := rand.New(rand.NewPCG(lane, 0)) //nolint:gosec // seeded on purpose
		lanes.Go(func() {
			for id := ""; !t.Failed(); {
				mu.Lock()
				enough := kills >= wanted
				if id == "" && !enough {
					loops++
					id = letters(loops)
				}
				mu.Unlock()
				if enough {
					return
				}
				running := p.start("run", "mended.yaml", "mend "+id, "--id", id)
				killer := time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = running.command.Process.Signal(syscall.SIGKILL) })
				_ = running.wait()
				killer.Stop()
				if strings.Contains(running.err(), "  learn ") {
					mu.Lock()
					acknowledged[id] = true
					mu.Unlock()
				}
				switch running.command.ProcessState.ExitCode() {
				case 0:
					id = ""
				case -1:
					mu.Lock()
					kills++
					mu.Unlock()
				default:
					t.Errorf("a command that was not killed failed: %s", running.err())
				}
				// Half of the killed loops are left for resume.
				if random.IntN(2) == 0 {
					id = ""
				}
				p.checkNothingTorn()
			}
		})
	}
	lanes.Wait()

	accepted := decode[[]state](t, p.run(0, "list", "--json").out())
	resumed, shown := 0, len(acknowledged)
	for _, each := range accepted {
		delete(acknowledged, each.LoopID)
		if each.Status != "completed" {
			resumed++
			equal(t, p.run(0, "resume", each.LoopID, "--json").state().Metrics.TotalCycles, 2)
		}
	}
	if shown == 0 || len(acknowledged) > 0 {
		t.Errorf("of %d loops that commands showed, the store lacks %v", shown, acknowledged)
	}
	cases := strings.Join(p.cases("negative"), "\n")
	for _, each := range accepted {
		equal(t, strings.Count(cases, "- **Source:** loop "+each.LoopID+","), 1)
	}
	p.checkNothingTorn()
	// A backup reads every artifact against its hash, and a restore audits every event.
	p.run(0, "backup", "all.zip")
	contains(t, p.elsewhere().run(0, "restore", p.path("all.zip")).out(), fmt.Sprintf("Added %d loops", len(accepted)))
	t.Logf("%d kills of %d loops, of which %d were accepted and %d then needed resume", kills, loops+1, len(accepted), resumed)
}

func (p *project) checkNothingTorn() {
	if state := p.read("etapas.json"); !json.Valid([]byte(state)) {
		p.Errorf("etapas.json is torn: %q", state)
	}
	for _, text := range append(p.cases("negative"), p.cases("positive")...) {
		if !strings.HasPrefix(text, "# Case: ") || !strings.Contains(text, "\n- Don't: ") || !strings.HasSuffix(text, "\n") {
			p.Errorf("a case is torn: %q", text)
		}
	}
}
