package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// waiter runs until the test lets its loop go. It signs its work with the $WHO of its worker.
const waiter = `name: wait
environment: {env: [WHO]}
agents:
  default:
    command: |
      echo "$WHO" >> "$BOX/started-$AGENTLOOP_LOOP_ID"
      until [ -e "$BOX/go-$AGENTLOOP_LOOP_ID" ] || [ -e "$BOX/go-$WHO" ]; do sleep 0.05; done
      echo "by $WHO" > out.txt
      echo '{"lessons": [{"type": "positive", "title": "A lesson of worker '$WHO'", "pattern": "It worked.", "do": ["Do as '$WHO' did."]}]}' > .agentloop/result.json
      echo x > "$BOX/ended-$WHO"
stages:
  - {id: work, role: Worker, timeout: 1h, outputs: [out.txt], gates: [file: {path: out.txt}]}
`

func (s *site) workerCalled(who string, flags ...string) *daemon {
	s.Helper()
	own := *s.project
	own.env = append(slices.Clip(own.env), "WHO="+who)
	return (&site{&own, s.address}).worker(flags...)
}

func (p *project) detach(ids ...string) {
	p.Helper()
	for _, id := range ids {
		p.run(0, "run", "wait.yaml", "--detach", "--id", id)
	}
}

func (p *project) awaitStarts(id, workers string) {
	p.Helper()
	p.await(fmt.Sprintf("loop %s to start on %s", id, workers), func() bool { return strings.Join(strings.Fields(p.boxed("started-"+id)), " ") == workers })
}

func TestAThawedWorkersFilesAndLessonsAreRefused(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	s := serveAll(p, "--no-auth", "--workers", "0", "--lease", "3s")
	frozen := s.workerCalled("alpha", "--concurrency", "1")
	p.detach("one")
	p.awaitStarts("one", "alpha")
	frozen.send(syscall.SIGSTOP)
	p.signal("go-alpha")
	p.awaitBoxed("ended-alpha")

	p.signal("go-beta")
	second := s.workerCalled("beta")
	p.run(0, "resume", "one")
	before := len(p.events())
	second.send(syscall.SIGTERM).ends(0)
	frozen.send(syscall.SIGCONT)
	// It has room for one task, so it is done with the first once it takes another.
	p.write("other.yaml", trivial)
	p.run(0, "run", "other.yaml")

	equal(t, strings.Count(p.run(0, "events", "one", "--json").out(), "\n"), before)
	contains(t, p.run(0, "diff", "one").out(), "+by beta")
	cases := p.run(0, "memory", "list", "--json").out()
	contains(t, cases, "beta")
	lacks(t, cases, "alpha")
}

func TestAKilledWorkersTaskMovesDespiteAnHoursTimeOut(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	s := serveAll(p, "--no-auth", "--workers", "0", "--lease", "3s")
	doomed := s.workerCalled("alpha")
	p.detach("one")
	p.awaitStarts("one", "alpha")
	s.workerCalled("beta")
	doomed.send(syscall.SIGKILL)
	p.awaitStarts("one", "alpha beta")
	p.signal("go-beta")
	equal(t, p.run(0, "resume", "--json").state().Metrics.TotalCycles, 1)
	equal(t, p.boxed("ended-alpha"), "")
}

type poolState struct {
	Pool                          string
	Concurrency, Running, Waiting int
	Workers                       []struct{ Draining bool }
}

func (p *project) pool(name string) poolState {
	p.Helper()
	pools := decode[[]poolState](p, p.run(0, "workers", "--json").out())
	if i := slices.IndexFunc(pools, func(pool poolState) bool { return pool.Pool == name }); i >= 0 {
		return pools[i]
	}
	return poolState{}
}

// serveWithPools gives p and the site's workers an admin's token, where commands are allowed.
func serveWithPools(p *project, pools string, flags ...string) *site {
	p.Helper()
	config := p.TempDir() + "/config.yaml"
	p.write(config+".token", "a-token-for-the-tests-of-pools-0123456789")
	p.write(config, fmt.Sprintf("namespaces:\n  default:\n    allow: {commands: true, variables: true}\n    pools: %s\n    tokens: [{name: test, role: admin, token_file: %q}]\n", pools, config+".token"))
	p.env = append(p.env, "AGENTLOOP_TOKEN_FILE="+config+".token")
	return serveAll(p, append(flags, "--config", config, "--workers", "0")...)
}

func TestAPoolKeepsItsLimitAndItsCapacityThroughKillsAndCancels(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	s := serveWithPools(p, "{default: {concurrency: 3}}", "--lease", "3s")
	doomed := s.workerCalled("alpha")
	p.detach("a", "b", "c")
	for _, id := range []string{"a", "b", "c"} {
		p.awaitStarts(id, "alpha")
	}
	p.detach("queued")
	p.await("a task to queue", func() bool { return p.pool("default").Waiting == 1 })
	p.run(0, "cancel", "queued")
	p.run(0, "cancel", "a")
	doomed.send(syscall.SIGKILL).ends(-1)
	p.run(0, "cancel", "b")
	equal(t, p.boxed("started-queued"), "")

	s.workerCalled("beta")
	p.signal("go-c")
	p.run(0, "resume", "c")
	p.detach("d", "e", "f")
	for _, id := range []string{"d", "e", "f"} {
		p.awaitStarts(id, "beta")
	}
	p.detach("g")
	p.await("a task to queue", func() bool { return p.pool("default").Waiting == 1 })
	equal(t, p.pool("default").Running, 3)
	equal(t, p.boxed("started-g"), "")
	p.signal("go-d")
	p.awaitStarts("g", "beta")
}

func TestOnSIGTERMAWorkerTakesNothingNewAndFinishesOrHandsBack(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	// One fault would escalate, and a lease that had to run out would outlast the test.
	p.env = append(p.env, "AGENTLOOP_REDELIVERIES=0")
	s := serveAll(p, "--no-auth", "--workers", "0", "--lease", "1h")
	patient := s.workerCalled("alpha", "--drain", "1h")
	p.detach("short")
	p.awaitStarts("short", "alpha")
	patient.send(syscall.SIGTERM)
	p.await("the worker to drain", func() bool { return p.pool("default").Workers[0].Draining })
	equal(t, patient.probe("/readyz"), 503)
	p.detach("long")
	p.signal("go-short")
	patient.ends(0)
	contains(t, p.run(0, "resume", "short").out(), "+by alpha")
	equal(t, len(p.pool("default").Workers), 0)

	hasty := s.workerCalled("beta", "--drain", "100ms")
	p.awaitStarts("long", "beta")
	hasty.send(syscall.SIGTERM).ends(0)
	equal(t, s.tasks(), 0)
	p.signal("go-long")
	s.workerCalled("gamma")
	equal(t, p.run(0, "resume", "long", "--json").state().Metrics.TotalCycles, 1)
	p.awaitStarts("long", "beta gamma")
}

func TestNoLoopDependsOnItsWatcher(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	serveAll(p, "--no-auth", "--workers", "0").workerCalled("alpha")
	killed, interrupted := p.start("run", "wait.yaml", "--id", "a"), p.start("run", "wait.yaml", "--id", "b")
	p.awaitStarts("a", "alpha")
	p.awaitStarts("b", "alpha")
	killed.kill(syscall.SIGKILL).exits(-1)
	contains(t, interrupted.kill(syscall.SIGINT).exits(130).err(), "The loop goes on at the server")
	contains(t, p.run(2, "resume", "a", "--feedback", "hurry").err(), "the loop is running")
	p.signal("go-alpha")
	p.await("both loops to end", func() bool { return p.status("a").Status+p.status("b").Status == "completedcompleted" })
	equal(t, p.boxed("started-a")+p.boxed("started-b"), "alpha\nalpha\n")
}

func TestRestartingEveryServiceAndNATSNodeRerunsNoAgent(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	s := newSite(p)
	nodes, urls := s.nats(3, "")
	services := s.serveApart(1, "--no-auth", "--nats", urls, "--lease", "1m")
	s.workerCalled("alpha")
	p.use(s)
	following := p.start("run", "wait.yaml", "--id", "one")
	p.awaitStarts("one", "alpha")
	for _, name := range serviceNames {
		services[name][0].send(syscall.SIGKILL).ends(-1).begin().ready()
	}
	p.signal("go-alpha")
	following.exits(0)
	for i, node := range nodes {
		node.send(syscall.SIGKILL).ends(-1)
		p.run(0, "run", "wait.yaml", "--id", fmt.Sprint("without-", i))
		node.begin()
	}
	equal(t, p.boxed("started-one"), "alpha\n")
	for _, name := range serviceNames {
		services[name][0].send(syscall.SIGTERM).ends(0)
	}
}

func TestAServerIsUnreadyWithoutNATSAndGoesOnByItself(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	s := newSite(p)
	nodes, url := s.nats(1, "")
	server := s.serve("--no-auth", "--nats", url, "--workers", "0")
	s.address = server.address
	p.use(s)
	p.detach("one")
	nodes[0].send(syscall.SIGKILL).ends(-1)
	p.await("the server to be unready", func() bool { return server.probe("/readyz") == 503 })
	equal(t, server.probe("/healthz"), 200)
	nodes[0].begin()
	server.ready()
	s.workerCalled("alpha")
	p.signal("go-alpha")
	p.run(0, "resume", "one")
}
