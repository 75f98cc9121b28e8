package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// waits is an agent that notes its run, and waits for its loop's name to be put in the box.
var waits = `echo run >> "$BOX/$AGENTLOOP_LOOP_ID.runs"; ` + waitFor("$AGENTLOOP_LOOP_ID.go") + `; echo "good $WHO" > out.txt`

func TestOneCommandEndingNeverFailsAnothersLoop(t *testing.T) {
	for name, end := range map[string]func(*project, *process){
		"finished": func(p *project, host *process) { p.signal("host.go"); host.exits(0) },
		"Ctrl-C":   func(_ *project, host *process) { host.kill(syscall.SIGINT).exits(130) },
		"kill -9":  func(_ *project, host *process) { host.kill(syscall.SIGKILL).exits(-1) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, oneStage(waits, "environment: {env: [WHO]}", ""))
			p.env = append(p.env, "WHO=host")
			host := p.start("run", "p.yaml", "--id", "host")
			p.awaitBoxed("host.runs")
			p.env = append(p.env, "WHO=guest")
			guest := p.start("run", "p.yaml", "--id", "guest", "--apply")
			p.awaitBoxed("guest.runs")

			end(p, host)
			equal(t, p.status("guest").Status, "running")
			p.signal("guest.go")
			guest.exits(0)
			equal(t, p.boxed("guest.runs")+p.boxed("host.runs"), "run\nrun\n")
			equal(t, p.read("out.txt"), "good guest\n")
			equal(t, decode[state](t, p.read("etapas.json")).LoopID, "guest")
		})
	}
}

func TestTheSameIDJoinsItsLoop(t *testing.T) {
	p := newProject(t, oneStage(waits, "", ""))
	first := p.start("run", "p.yaml", "goal", "--id", "job")
	p.awaitBoxed("job.runs")
	second, third := p.start("run", "p.yaml", "goal", "--id", "job"), p.start("resume", "job")
	follower := p.start("events", "job", "--follow")
	contains(t, p.run(2, "run", "p.yaml", "another goal", "--id", "job").err(), "another pipeline, goal or inputs")
	p.run(2, "run", "p.yaml", "goal", "--id", "job", "--input", "a=b")
	p.signal("job.go")
	first.exits(0)
	second.exits(0)
	third.exits(0)
	equal(t, follower.exits(0).out(), p.run(0, "events").out())
	p.run(0, "run", "p.yaml", "goal", "--id", "job")
	equal(t, p.boxed("job.runs"), "run\n")
}

func TestConcurrentLoopsSeeNothingOfEachOther(t *testing.T) {
	const loops = 6
	for _, workspace := range []string{"none", "project"} {
		t.Run(workspace, func(t *testing.T) {
			p := newProject(t, oneStage(`cp .agentloop/inputs/secret left.log; cp left.log "$TMPDIR/left"
{ grep -rho 'secret-[0-9][0-9]*' . "$TMPDIR"; grep -o 'secret-[0-9][0-9]*'; env | grep -o 'secret-[0-9][0-9]*'; } | sort -u > "$BOX/$AGENTLOOP_LOOP_ID.seen"
cp left.log "kept-$AGENTLOOP_LOOP_ID.log"; echo good > out.txt`, "workspace: "+workspace, ""))
			p.write(".gitignore", "*.log\n")
			// The second wave reuses the first one's workspaces.
			for wave := range 2 {
				var runs []*process
				for i := wave * loops; i < (wave+1)*loops; i++ {
					input := fmt.Sprintf("%s/%d.in", p.box, i)
					p.write(input, fmt.Sprintf("about it\n\nsecret-%d", i))
					runs = append(runs, p.start("run", "p.yaml", "the same goal", "--id", fmt.Sprint(i), "--input", "secret=@"+input))
				}
				for _, run := range runs {
					run.exits(0)
				}
			}
			for i := range 2 * loops {
				equal(t, p.boxed(fmt.Sprint(i, ".seen")), fmt.Sprintf("secret-%d\n", i))
			}
			equal(t, len(p.cases("positive")), 1)
			contains(t, p.run(0, "memory", "list", "--json").out(), fmt.Sprintf(`"seen": %d`, 2*loops))
		})
	}
}

func TestSelectingManyLoops(t *testing.T) {
	p := newProject(t, oneStage(`test -e "$BOX/go" && echo good > out.txt`, "max_retries: 0", ""))
	for id, team := range map[string]string{"a": "red", "b": "red", "c": "blue"} {
		p.run(3, "run", "p.yaml", "--id", id, "--label", "team="+team)
	}
	listed := func(flags ...string) string {
		var all []string
		for _, loop := range decode[[]state](t, p.run(0, append([]string{"list", "--json"}, flags...)...).out()) {
			all = append(all, loop.Status)
		}
		return strings.Join(all, " ")
	}
	equal(t, listed("--cause", "retries_exhausted"), "escalated escalated escalated")
	equal(t, listed("--cause", "blocked"), "")
	p.signal("go")
	p.run(0, "resume", "--label", "team=red")
	p.run(0, "cancel", "--status", "escalated")
	equal(t, listed("--label", "team=red"), "completed completed")
	equal(t, listed("--label", "team=blue"), "cancelled")
	equal(t, listed("--limit", "2"), listed()[:len("cancelled completed")])
	equal(t, listed("--since", "1d", "--until", time.Now().Format(time.DateOnly), "--pipeline", "p"), listed())
	equal(t, listed("--until", "1h")+listed("--since", "2999-01-01 09:00")+listed("--pipeline", "other"), "")
	contains(t, p.run(2, "list", "--since", "last week").err(), "--since", "2026-01-31")
}
