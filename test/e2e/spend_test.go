package e2e

import (
	"strings"
	"testing"
	"time"
)

const costsADollar = `pipelines:
  paid@1:
    text: |
      agents:
        default:
          command: |
            echo "$AGENTLOOP_LOOP_ID" >> "$BOX/runs"; echo good > out.txt
            echo '{"usage": {"input_tokens": 90, "output_tokens": 10, "cost_usd": 1}}' > .agentloop/result.json
      stages: [{id: a, role: Spender, outputs: [out.txt], gates: [file: {path: out.txt}]}]`

func (p *project) awaitWaiting(id, cause string) {
	p.Helper()
	p.await("loop "+id+" to wait because "+cause, func() bool {
		got := p.status(id)
		if got.Waiting == nil {
			p.Fatalf("loop %s is %s", id, got.Status)
		}
		return strings.Contains(got.Waiting.For, cause)
	})
}

func TestATeamAtItsCapWaitsWhileTheOthersGoOn(t *testing.T) {
	root := newProject(t, nil)
	s, team := newSite(root), newListener(t)
	redis, redisURL := s.redis()
	teams := func(most string) map[string]string {
		return map[string]string{"a": "limits: {monthly_cost_usd: " + most + "}\nnotifications: {team: " + team.endpoint(", events: [spend.capped]") + "}", "b": ""}
	}
	s.declare(costsADollar, teams("2"))
	server := s.serve("--config", accessFile, "--redis", redisURL, "--retention", "2s")
	s.address = server.address
	root.use(s)
	a, b := root.adminOf("a"), root.adminOf("b")
	a.run(0, "run", "paid@1", "--id", "a1", "--label", "customer=x")
	a.run(0, "run", "paid@1", "--id", "a2", "--label", "customer=y")
	contains(t, team.await(a, "spend.capped"), `"namespace":"a"`, "$2 (limits.monthly_cost_usd)")

	// Neither Redis, nor the server's memory, nor the loops themselves hold the sum.
	a.await("the loops to expire", func() bool { return strings.TrimSpace(a.run(0, "list", "--json").out()) == "[]" })
	redis.send(9).ends(-1).begin()
	server.send(9).ends(-1)
	server.args = server.args[:len(server.args)-4]
	server.args = append(server.args, "--listen", server.address)
	server.begin().ready()
	a.run(0, "run", "paid@1", "--id", "a3", "--label", "customer=x", "--detach")
	a.awaitWaiting("a3", "at its cap for "+time.Now().UTC().Format("2006-01"))
	for _, id := range []string{"b1", "b2", "b3"} {
		b.run(0, "run", "paid@1", "--id", id)
	}
	equal(t, root.boxed("runs"), "a1\na2\nb1\nb2\nb3\n")
	contains(t, a.run(0, "workers").out(), "held: the namespace is at its cap")
	a.write("model.yaml", "agents: {default: {model: openai/unpriced}}\nstages: [{id: a, role: R, outputs: [a], gates: [file: {path: a}]}]")
	contains(t, a.run(2, "run", "model.yaml").err(), "has not priced")

	s.declare(costsADollar, teams("10"), server)
	a.awaitLoop("a3", "completed")
	equal(t, len(team.tries()), 1)
	report := strings.Join(strings.Fields(a.run(0, "usage", "-A", "--by", "pipeline,label:customer").out()), " ")
	contains(t, report, "$3.00 of $10.00, 300 tokens, 3 loops COST TOKENS LOOPS PIPELINE CUSTOMER $2.00 200 2 paid@1 x $1.00 100 1 paid@1 y b, ", "$3.00 300 3 paid@1")
	contains(t, a.run(0, "usage", "--month", "2020-01", "--json").out(), `"known_cost_usd": 0`, `"monthly_cost_usd": 10`, `"rows": []`)
	contains(t, a.run(2, "usage", "--month", "January").err(), "like 2026-01")
	contains(t, a.run(2, "usage", "--by", "customer").err(), "label:KEY")
}

func TestARunningModelWaitsAtTheCapBeforeItsNextCall(t *testing.T) {
	root := newProject(t, map[string]string{"p.yaml": "stages: [{id: a, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}]}]"})
	s, model := newSite(root), newModelServer(t, inOrder(calls("write_file", "path", "out.txt", "content", "good"), says("Done.")))
	team := func(most string) map[string]string {
		return map[string]string{"a": "agents: {default: " + model.agent() + "}\nlimits: {monthly_tokens: " + most + "}"}
	}
	s.declare("", team("100"))
	server := s.serve("--config", accessFile)
	s.address = server.address
	root.use(s)
	a := root.adminOf("a")
	a.run(0, "run", "p.yaml", "--id", "one", "--detach")
	a.awaitWaiting("one", "100 tokens (limits.monthly_tokens)")
	equal(t, len(model.requests()), 1)
	s.declare("", team("100000"), server)
	equal(t, a.awaitLoop("one", "completed").stages(), "a:completed:1")
}

func TestAFolderReportsItsUsageAndItsActions(t *testing.T) {
	p := newProject(t, oneStage(`echo bad > out.txt; echo '{"usage": {"input_tokens": 7, "cost_usd": 0.25}}' > .agentloop/result.json`, "max_retries: 1", ""))
	p.run(3, "run", "p.yaml", "--id", "one")
	p.run(0, "approve", "--override", "--reason", "good enough")
	contains(t, p.run(0, "usage").out(), "$0.50, 14 tokens, 1 loop")
	equal(t, p.actions(), "override one good enough")
	contains(t, p.run(2, "pause").err(), "--server")
}
