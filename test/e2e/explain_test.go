package e2e

import (
	"math"
	"strings"
	"syscall"
	"testing"
)

type explained struct {
	Seconds       float64
	Time          map[string]float64
	Usage, Wasted struct {
		InputTokens int `json:"input_tokens"`
	}
	Waiting []struct{ Cause, Pool, Service string }
	Cycles  []struct {
		Steps []struct{ Name, Outcome string }
	}
}

func (p *project) explained() explained {
	p.Helper()
	return decode[explained](p, p.run(0, "explain", "--json").out())
}

func (p *project) awaitCause(cause string) {
	p.Helper()
	p.await("explain to name "+cause, func() bool {
		waiting := p.explained().Waiting
		return len(waiting) == 1 && waiting[0].Cause == cause
	})
}

func TestExplainTellsWhatFailedWhatWasLearnedAndWhatItCost(t *testing.T) {
	p := newProject(t, oneStage(learnsOnRetry+`
echo '{"usage": {"input_tokens": '$((AGENTLOOP_CYCLE * 1000))', "cost_usd": '$AGENTLOOP_CYCLE'}}' > .agentloop/result.json`, "", ""))
	ended := p.run(0, "run", "p.yaml", "tidal power", "--json").state()
	contains(t, p.run(0, "explain").out(), ended.TraceID, "write by its file gate, in cycle 1", "out.txt does not contain `good`", "Cycle 2",
		"given negative-cases/CASE-001", "100% on write: 3,000 tokens, $3.00 in 2 attempts", "33% of it all bought work that was refused")

	told := p.explained()
	var steps []string
	for _, cycle := range told.Cycles {
		for _, step := range cycle.Steps {
			steps = append(steps, step.Name+":"+step.Outcome)
		}
	}
	equal(t, strings.Join(steps, " "), "learn:done plan:done write:failed compress:done learn:done plan:done write:passed compress:done")
	equal(t, [3]int{told.Usage.InputTokens, told.Wasted.InputTokens, len(told.Waiting)}, [3]int{3000, 1000, 0})
	left := told.Seconds
	for _, seconds := range told.Time {
		left -= seconds
	}
	equal(t, told.Time["agents"] > 0 && math.Abs(left) < 0.001, true)
}

func TestExplainFollowsWhatALoopWaitsFor(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `agents: {default: {command: '` + waitFor("go") + `; echo x > a'}}
stages: [{id: train, role: Trainer, pool: gpu, outputs: [a], gates: [file: {path: a}, approval: {}]}]`})
	s := newSite(p)
	_, url := s.nats(1, "")
	flags := []string{"--no-auth", "--nats", url}
	s.address = s.serve(append(flags, "--workers", "0", "gateway", "memory", "dispatcher", "verifier", "compressor")...).address
	p.use(s)
	p.run(0, "run", "p.yaml", "--detach")
	p.await("the planner to be named", func() bool {
		return strings.Contains(p.run(0, "explain").out(), "for the planner service")
	})

	s.serve(append(flags, "planner", "--memory-addr", s.address)...)
	p.awaitCause("no_worker")
	contains(t, p.run(0, "explain").out(), "no worker in pool gpu for ", "worker --pool gpu")
	s.worker("--pool", "gpu", "--concurrency", "1")
	p.awaitCause("working")
	p.run(0, "run", "p.yaml", "--detach")
	p.awaitCause("workers_busy")
	p.signal("go")
	p.awaitCause("person")
	contains(t, p.run(0, "explain").out(), "a person has been needed for", "approve")
}

func TestAPauseAndALostDispatcherAreNamed(t *testing.T) {
	p := newProject(t, oneStage("echo good > out.txt", "", ""))
	s := newSite(p)
	_, url := s.nats(1, "")
	services := s.serveApart(1, "--no-auth", "--nats", url, "--lease", "2s")
	p.use(s)
	worker := s.worker()
	p.run(0, "pause", "--reason", "a bad prompt")
	p.run(0, "run", "p.yaml", "--id", "a", "--detach")
	p.awaitCause("held")
	contains(t, p.run(0, "explain").out(), "the namespace was paused by", "(a bad prompt)", "agentloop unpause")
	contains(t, p.run(0, "list", "--status", "running").out(), "WAITING", "for a worker of pool default", "(a bad prompt)")
	p.await("the held task to count as waiting", func() bool {
		return strings.Contains(p.run(0, "workers").out(), "0 running of at most 1000, 1 waiting")
	})

	dispatcher := services["dispatcher"][0].send(syscall.SIGKILL).ends(-1)
	p.await("the worker to complain", func() bool { return strings.Contains(worker.log(), "no dispatcher answers") })
	dispatcher.begin().ready()
	p.run(0, "unpause")
	p.awaitLoop("a", "completed")
	p.await("the worker to say that all is well", func() bool { return strings.Contains(worker.log(), "a dispatcher answers again") })
}

func TestExplainNamesAnInterruption(t *testing.T) {
	p := newProject(t, oneStage(`echo x > "$BOX/there"; sleep 600`, "", ""))
	running := p.start("run", "p.yaml")
	p.awaitBoxed("there")
	running.kill(syscall.SIGKILL).exits(-1)
	contains(t, p.run(0, "explain").out(), "the command that ran the loop has ended", "agentloop resume")
}

func TestExplainQuotesAFailedCommandAndSumsUpItems(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `max_retries: 0
agents: {default: {template: {o: "{{.item}}"}}}
stages:
  - {id: whole, role: A, outputs: [o], gates: [command: {run: "seq 100 104; exit 1"}]}
  - {id: each, role: A, needs: [], for_each: inputs.items, outputs: [o], gates: [file: {path: o, contains: good}]}`})
	p.run(3, "run", "p.yaml", "--input", `items=["good", "bad", "good"]`)
	told := p.run(0, "explain").out()
	contains(t, told, "| 102\n", "| 104\n", "each as its items failed", "3 items; in this cycle 2 passed, 1 failed", "item 1, file: ")
	lacks(t, told, "| 101")
}
