package e2e

import (
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// spawn leaves three processes that are hard to kill, and their IDs in the box.
const spawn = `(trap '' TERM; exec setsid sh -c 'echo $$ >> "$BOX/pids"; exec sleep 600') &
(sh -c 'echo $$ >> "$BOX/pids"; exec sleep 600' &)
echo $$ >> "$BOX/pids"
until [ "$(wc -l < "$BOX/pids")" -ge 3 ]; do sleep 0.02; done; echo x > "$BOX/spawned"
until [ -e "$BOX/seen" ]; do sleep 0.02; done
`

func onlyOnLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can trace every descendant of a process")
	}
}

func TestAStageThatLastsTenLeasesRunsOnce(t *testing.T) {
	p := newProject(t, oneStage(`echo run >> "$BOX/runs"; sleep 10; echo good > out.txt`, "", ""))
	p.env = append(p.env, "AGENTLOOP_LEASE=1s")
	p.run(0, "run", "p.yaml")
	equal(t, p.boxed("runs"), "run\n")
}

func TestNoDescendantOutlivesItsTask(t *testing.T) {
	onlyOnLinux(t)
	for name, c := range map[string]struct {
		then, more string
		end        func(*project, *process)
	}{
		"exit":     {"echo good > out.txt", "", func(_ *project, run *process) { run.exits(0) }},
		"time-out": {"wait", "timeout: 3s", func(_ *project, run *process) { run.exits(3) }},
		"cancel":   {"wait", "", func(p *project, run *process) { p.run(0, "cancel"); run.exits(1) }},
		"Ctrl-C":   {"wait", "", func(_ *project, run *process) { run.kill(syscall.SIGINT).exits(130) }},
		"kill -9":  {"wait", "", func(_ *project, run *process) { run.kill(syscall.SIGKILL).exits(-1) }},
	} {
		inEachSandbox(t, name, func(t *testing.T, choice string) {
			t.Helper()
			p := newProject(t, oneStage(spawn+c.then, "max_retries: 0", c.more))
			p.env = append(p.env, choice)
			run := p.start("run", "p.yaml")
			p.awaitBoxed("spawned")
			if got := p.tasks(); got < 3 {
				t.Fatalf("%d of the agent's processes are in sight", got)
			}
			p.signal("seen")
			c.end(p, run)
			p.await("the agent's processes to die", func() bool { return p.tasks() == 0 })
		})
	}
}

func TestAHungStepTimesOutAndStatusSaysWhatIsAwaited(t *testing.T) {
	t.Run("agent", func(t *testing.T) {
		p := newProject(t, oneStage("sleep 600", "max_retries: 0", "timeout: 1s"))
		contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "agent: the agent timed out after 1s")
	})
	t.Run("gate", func(t *testing.T) {
		p := newProject(t, map[string]string{"p.yaml": `
max_retries: 0
agents: {default: {command: "true"}}
stages: [{id: a, role: Doer, gates: [command: {run: sleep 600, expect: fail, timeout: 1s}]}]
`})
		contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "command: ", "time")
	})
	t.Run("status", func(t *testing.T) {
		p := newProject(t, oneStage(`echo x > "$BOX/started"; sleep 600`, "", "timeout: 20m"))
		p.start("run", "p.yaml")
		p.awaitBoxed("started")
		got := p.status()
		equal(t, got.Status+" "+got.Phase+" "+got.stages(), "running execute write:in_progress:0")
		equal(t, got.Waiting.For, "the agent of stage write to finish (time-out 20m0s)")
		equal(t, got.Waiting.Since != "", true)
		p.await("etapas.json to show the same", func() bool { return strings.Contains(p.read("etapas.json"), got.Waiting.For) })
	})
}

func TestCancelWorksInEveryState(t *testing.T) {
	const hang = `echo x > "$BOX/there"; sleep 600`
	running := func(p *project) *process {
		run := p.start("run", "p.yaml")
		p.awaitBoxed("there")
		return run
	}
	for name, c := range map[string]struct {
		agent, gate string
		reach       func(*project) *process
	}{
		"executing": {hang, "true", running},
		"verifying": {"true", hang, running},
		"backing off": {"exit 75", "true", func(p *project) *process {
			p.env = append(p.env, "AGENTLOOP_REDELIVERIES=100")
			run := p.start("run", "p.yaml")
			p.await("a back-off", func() bool { return strings.Contains(p.read("etapas.json"), "another try") })
			return run
		}},
		"escalated":   {"true", "false", func(p *project) *process { p.run(3, "run", "p.yaml"); return nil }},
		"interrupted": {hang, "true", func(p *project) *process { running(p).kill(syscall.SIGKILL).exits(-1); return nil }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{"agent.sh": byStage("*) " + c.agent + ";;"), "gate.sh": "#!/bin/sh\n" + c.gate, "p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: first, role: Doer, gates: [command: {run: ./gate.sh}]}
  - {id: second, role: Doer, gates: [command: {run: "true"}]}
`})
			run := c.reach(p)
			equal(t, p.run(0, "cancel", "--json").state().Status, "cancelled")
			if run != nil {
				run.exits(1)
			}
			ended := p.run(0, "status", "--json").out()
			equal(t, p.run(1, "resume", "--json").out(), ended)
			equal(t, p.run(0, "cancel", "--json").out(), ended)
			equal(t, p.read("etapas.json"), ended)
			equal(t, p.status().Stages[1].Status, "skipped")
			lacks(t, p.boxed("runs"), "second")
			var types []string
			for _, event := range p.events() {
				types = append(types, event.Type)
			}
			contains(t, strings.Join(types, " "), "cancel_requested cycle_ended compressed ended")
		})
	}
}

var threeStages = map[string]string{"p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: first, role: Doer, outputs: [first], gates: [file: {path: first}]}
  - {id: second, role: Doer, outputs: [second], gates: [file: {path: second}]}
  - {id: third, role: Doer, outputs: [third], gates: [file: {path: third}]}
`, "agent.sh": byStage(`second) echo x > "$BOX/there"; ` + waitFor("go") + "; echo x > second;;\n*) echo x > $AGENTLOOP_STAGE;;")}

func TestResumeFinishesOnItsOwnPlanAndRerunsNoPassedStage(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProject(t, threeStages)
			// Were resume to wait for the old lease, this test would time out.
			p.env = append(p.env, "AGENTLOOP_LEASE=1h")
			run := p.start("run", "p.yaml")
			p.awaitBoxed("there")
			run.kill(signal).exits(code)
			p.write("p.yaml", "stages: this is no pipeline any more")

			contains(t, p.status().Waiting.For, "agentloop resume")
			p.run(0, "events")
			equal(t, p.boxed("runs"), "first\nsecond\n") // reading starts no agent

			p.signal("go")
			got := p.run(0, "resume", "--json").state()
			equal(t, got.Metrics.TotalCycles, 1)
			equal(t, p.boxed("runs"), "first\nsecond\nsecond\nthird\n")
			equal(t, len(p.cases("negative")), 0)
		})
	}
}

func TestAWaitingApprovalSurvivesAnEditOfThePipeline(t *testing.T) {
	files := oneStage("echo poor > out.txt", "max_retries: 0", "")
	files["p.yaml"] += "  - {id: after, role: Checker, gates: [command: {run: grep poor out.txt}]}\n"
	p := newProject(t, files)
	p.run(3, "run", "p.yaml")
	p.write("p.yaml", oneStage("exit 1", "", "")["p.yaml"])
	equal(t, p.run(0, "approve", "--override", "--json").state().stages(), "write:completed:1 after:completed:1")
}

func TestAnAgentCannotUseItsOwnEngine(t *testing.T) {
	onlyOnLinux(t)
	inEachSandbox(t, "cancel", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, oneStage(`agentloop -C "$AGENTLOOP_PROJECT_DIR" cancel 2> "$BOX/said"; echo "status $?" >> "$BOX/said"; echo good > out.txt`, "", ""))
		p.env = append(p.env, choice)
		p.run(0, "run", "p.yaml")
		contains(t, p.boxed("said"), "may not use the engine", "status 4")
	})
}
