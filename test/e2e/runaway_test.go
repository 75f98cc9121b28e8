package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// Each runaway here stops by itself, well past the limit that the test sets, and then waits to be killed.
const (
	forks     = "for i in $(seq 300); do setsid sleep 170 & done; wait"
	writes    = "head -c 40000000 /dev/zero"
	lowLimits = "environment: {env: [BOX]}\nlimits: {processes: 60, disk: 8MiB, output: 64KiB}\n"
)

func TestARunawayFailsItsOwnStageAndNothingElse(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": lowLimits})
	p.write("calm.yaml", oneStage(`echo x > "$BOX/calm"; `+waitFor("done")+"; echo good > out.txt", "max_retries: 0", "")["p.yaml"])
	calm := p.start("run", "calm.yaml", "--id", "calm")
	p.awaitBoxed("calm")

	cases := []struct{ agent, gate, refusal string }{
		{forks, "true", "more than 60 processes and threads at once; start fewer, or raise limits.processes"},
		{"true", forks, "limits.processes"},
		{writes + " > litter; sleep 170", "true", "more than 8.0 MiB of files; write less, or raise limits.disk"},
		{writes + ` | split -b 1000000 - "$TMPDIR/litter"; sleep 170`, "true", "limits.disk"},
		{"exec > litter; rm litter; " + writes + "; sleep 170", "true", "limits.disk"},
		{"truncate -s 2G out.txt", "true", "raise limits.artifact"},
		{"true", "true", ""},
	}
	text, agents := "max_retries: 0\nstages:\n", "agents:\n"
	for i, c := range cases {
		agents += fmt.Sprintf("  a%d: {command: %q}\n", i, "echo good > out.txt; "+c.agent)
		text += fmt.Sprintf("- {id: s%d, role: Doer, needs: [], agent: a%[1]d, outputs: [out.txt], gates: [command: {run: %q}]}\n", i, c.gate)
	}
	p.write("p.yaml", agents+text)
	ended := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, len(ended.Stages), len(cases))
	for i, c := range cases {
		own := ended
		own.Stages = ended.Stages[i : i+1]
		contains(t, own.refusals(), c.refusal)
		equal(t, own.Stages[0].Status == "completed", c.refusal == "")
	}
	equal(t, p.sh(`find "$AGENTLOOP_WORK_DIR" -name 'litter*'`), "")

	p.signal("done")
	calm.exits(0)
	equal(t, p.tasks(), 0)
}

func TestEndlessForkingIsStopped(t *testing.T) {
	inEachSandbox(t, "an agent", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, oneStage(forks, "max_retries: 0", ""))
		p.env = append(p.env, choice, "AGENTLOOP_LIMITS_PROCESSES=30")
		contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "limits.processes")
		equal(t, p.tasks(), 0)
	})
}

func TestEndlessOutputIsCutAndEndsAtTheTimeOut(t *testing.T) {
	p := newProject(t, oneStage("echo first; yes $(seq -s ' ' 100) | head -c 200000000; sleep 170", "max_retries: 0", "timeout: 3s"))
	p.write("agentloop.yaml", lowLimits)
	contains(t, p.capped(3, "run p.yaml"), "timed out")
	log := p.run(0, "logs").out()
	contains(t, log, "first\n", "bytes dropped")
	if len(log) > 128<<10 || strings.TrimSpace(p.sh("find .agentloop -size +4096k")) != "" {
		t.Errorf("the log has %d bytes, and the store:\n%s", len(log), p.sh("du -ak .agentloop"))
	}
}
