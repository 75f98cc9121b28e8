package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// writers is a pipeline of independent stages, each of which must write "good" to its own file.
func writers(agent, top string, count int) map[string]string {
	var text strings.Builder
	fmt.Fprintf(&text, "agents: {default: %s}\n%s\nstages:\n", agent, top)
	for i := range count {
		fmt.Fprintf(&text, "  - {id: s%d, role: Writer %[1]d, needs: [], outputs: [%[1]d.txt], gates: [file: {path: %[1]d.txt, contains: good}]}\n", i)
	}
	return map[string]string{"p.yaml": text.String()}
}

func (p *project) writeAll(files map[string]string) {
	for path, content := range files {
		p.write(path, content)
	}
}

func TestParallelStagesShareABudgetThatResumeRaises(t *testing.T) {
	p := newProject(t, nil)
	var finish atomic.Bool
	server := newModelServer(t, func(modelRequest) modelAnswer {
		if finish.Load() {
			return says("good")
		}
		return calls("run_command", "command", "true")
	})
	p.writeAll(writers(server.agent(), "budget: {tokens: 1000}", 3))
	got := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, got.Escalation.Reason, "budget")
	// The tenth call spends the budget, and the two other stages may have one in flight.
	made := len(server.requests())
	if made < 10 || made > 12 {
		t.Fatalf("%d calls were made on a budget for 10", made)
	}
	equal(t, got.Metrics.InputTokens+got.Metrics.OutputTokens, 110*made)
	equal(t, got.stages(), "s0:pending:0 s1:pending:0 s2:pending:0")
	equal(t, len(p.cases("negative")), 0)

	contains(t, p.run(2, "resume").err(), "--budget")
	equal(t, len(server.requests()), made)
	finish.Store(true)
	got = p.run(0, "resume", "--budget", "tokens=5000", "--json").state()
	equal(t, got.Metrics.InputTokens, 100*(made+3))
}

func TestABudgetInMoneyOrTimeStopsTheNextCall(t *testing.T) {
	for budget, want := range map[string]string{"cost_usd: 0.5": "$0.6 of the budget's $0.5", "duration: 2s": "of the budget's 2s"} {
		t.Run(budget, func(t *testing.T) {
			p := newProject(t, nil)
			server := newModelServer(t, inOrder(calls("run_command", "command", "sleep 0.2")))
			p.write("agentloop.yaml", "prices: {openai/stand-in: {input: 1000, output: 10000}}\nbudget: {"+budget+"}\n")
			p.writeAll(writers(server.agent(), "", 1))
			got := p.run(3, "run", "p.yaml", "--json").state()
			equal(t, got.Escalation.Reason, "budget")
			contains(t, got.Escalation.Detail, want)
			equal(t, got.Metrics.CostUSD, float64(2*len(server.requests()))/10)
		})
	}
}

func TestAnUnknownPriceIsNeverZero(t *testing.T) {
	p := newProject(t, nil)
	server := newModelServer(t, inOrder(says("good")))
	p.writeAll(writers(server.agent(), "budget: {cost_usd: 1, tokens: 9000}", 1))
	ran := p.run(0, "run", "p.yaml")
	contains(t, ran.out(), "100 tokens in and 10 out", "Cost: unknown")
	contains(t, ran.err(), "has no price")
	contains(t, p.read("etapas.json"), `"cost_usd": null`, `"unpriced_tokens": 110`)

	p.writeAll(writers(server.agent(), "budget: {cost_usd: 1}", 1))
	contains(t, p.run(2, "run", "p.yaml").err(), "price of openai/stand-in is unknown")
	p.writeAll(writers(server.agent("price: {input: 0, output: 0}"), "budget: {cost_usd: 1}", 1))
	contains(t, p.run(0, "run", "p.yaml").out(), "Cost: $0.00")
}

// The second command has a worker of its own, and starts only once the first has been refused.
func TestOneRateLimitCoolsTheProviderForAllWorkersAndSpendsNoRetry(t *testing.T) {
	const told = 5 * time.Second
	p := newProject(t, nil)
	var mu sync.Mutex
	var times []time.Time
	server := newModelServer(t, func(request modelRequest) modelAnswer {
		mu.Lock()
		defer mu.Unlock()
		if times = append(times, time.Now()); request.number == 1 {
			return modelAnswer{status: http.StatusTooManyRequests, code: "rate_limit_exceeded", retryAfter: "5", text: "slow down"}
		}
		return says("good")
	})
	p.write("one.yaml", writers(server.agent(), "max_retries: 0", 1)["p.yaml"])
	p.writeAll(writers(server.agent(), "max_retries: 0", 8))
	first := p.start("run", "one.yaml", "--json")
	p.await("the cool-down", func() bool { return strings.Contains(p.read("etapas.json"), "slow down") })
	second := p.run(0, "run", "p.yaml", "--json")

	equal(t, first.exits(0).state().stages(), "s0:completed:1")
	equal(t, second.state().Metrics.TotalCycles, 1)
	contains(t, first.err(), "spends no retry", "slow down")
	equal(t, len(p.cases("negative")), 0)
	equal(t, len(times), 1+1+8)
	if early := times[1].Sub(times[0]); early < told {
		t.Fatalf("the provider was called again after %s, having asked for %s", early, told)
	}
}

func TestACoolDownKeepsTheConversationAndStopsTheStagesClock(t *testing.T) {
	p := newProject(t, nil)
	server := newModelServer(t, inOrder(
		calls("run_command", "command", "echo paid-for"), modelAnswer{status: 529, retryAfter: "6", text: "overloaded"}, says("good")))
	p.write("p.yaml", strings.Replace(writers(server.agent(), "max_retries: 0", 1)["p.yaml"], "needs: []", "timeout: 5s", 1))
	p.run(0, "run", "p.yaml")
	contains(t, server.requests()[2].last(), "paid-for")
}

func TestABadKeyOrEmptyCreditCallsAPersonAtOnce(t *testing.T) {
	for cause, answer := range map[string]modelAnswer{
		"Incorrect API key": {status: http.StatusUnauthorized, code: "invalid_api_key"},
		"no credit left":    {status: http.StatusTooManyRequests, code: "insufficient_quota"},
	} {
		t.Run(cause, func(t *testing.T) {
			p := newProject(t, nil)
			answer.text = cause
			server := newModelServer(t, inOrder(answer, says("good")))
			p.writeAll(writers(server.agent(), "max_retries: 0", 1))
			got := p.run(3, "run", "p.yaml", "--json").state()
			equal(t, got.Escalation.Reason, "infrastructure")
			contains(t, got.Escalation.Detail, cause)
			equal(t, len(server.requests()), 1)
			equal(t, p.run(0, "resume", "--json").state().stages(), "s0:completed:1")
			equal(t, len(p.cases("negative")), 0)
		})
	}
}

func TestAnOutageThatLastsCallsAPerson(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "redeliveries: 0\n"})
	server := newModelServer(t, inOrder(modelAnswer{status: http.StatusBadGateway, text: "no upstream"}))
	p.writeAll(writers(server.agent(), "", 1))
	got := p.run(3, "run", "p.yaml", "--json").state()
	contains(t, got.Escalation.Reason+": "+got.Escalation.Detail, "infrastructure", "no upstream", "tried 2 times")
}

func TestNoModelCallFollowsACancel(t *testing.T) {
	p := newProject(t, nil)
	answered := make(chan struct{})
	server := newModelServer(t, func(request modelRequest) modelAnswer {
		if request.number > 1 {
			<-answered
		}
		return calls("run_command", "command", "true")
	})
	p.writeAll(writers(server.agent(), "", 1))
	running := p.start("run", "p.yaml")
	p.await("the second call", func() bool { return len(server.requests()) == 2 })
	got := p.run(0, "cancel", "--json").state()
	close(answered)
	running.exits(1)
	equal(t, len(server.requests()), 2)
	equal(t, got.Metrics.InputTokens, 100)
}

func TestResumeTakesUpMendedSettingsAndKeepsPassedStages(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {own: {template: {a.txt: good}}}
stages:
  - {id: a, role: A, agent: own, outputs: [a.txt], gates: [file: {path: a.txt}]}
  - {id: b, role: B, outputs: [b.txt], gates: [file: {path: b.txt}]}
`})
	server := newModelServer(t, inOrder(modelAnswer{status: http.StatusUnauthorized}))
	p.write("agentloop.yaml", "redeliveries: 0\nagents: {default: "+server.agent()+"}\n")
	p.run(3, "run", "p.yaml")
	p.write("agentloop.yaml", "environment: {setup: exit 9}\nagents: {default: {command: echo good > b.txt}}\n")
	contains(t, p.run(3, "resume").out(), "status 9")
	p.write("agentloop.yaml", "environment: {setup: 'true'}\nagents: {own: {command: exit 1}}\n")
	equal(t, p.run(0, "resume", "--json").state().stages(), "a:completed:1 b:completed:1")
	equal(t, len(server.requests()), 1)
}

func TestACoolDownEndsWithTheTimeBudget(t *testing.T) {
	p := newProject(t, nil)
	server := newModelServer(t, inOrder(modelAnswer{status: http.StatusTooManyRequests, retryAfter: "3000"}))
	p.writeAll(writers(server.agent(), "budget: {duration: 3s}", 1))
	equal(t, p.run(3, "run", "p.yaml", "--json").state().Escalation.Reason, "budget")
}

func TestAJudgeWaitsForALargerBudget(t *testing.T) {
	p, server := judged(t, says(`{"score": 9}`))
	p.write("p.yaml", "budget: {tokens: 10}\n"+strings.Replace(p.read("p.yaml"), "cat > ", `echo '{\"usage\": {\"input_tokens\": 20}}' > .agentloop/result.json; cat > `, 1))
	equal(t, p.run(3, "run", "p.yaml", "--json").state().Escalation.Reason, "budget")
	contains(t, p.run(2, "resume").err(), "larger --budget")
	equal(t, len(server.requests()), 0)
	equal(t, p.run(0, "resume", "--budget", "tokens=900", "--json").state().stages(), "write:completed:1")
}
