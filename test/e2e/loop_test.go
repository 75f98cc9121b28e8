package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const learnsOnRetry = `cat > "$BOX/prompt$AGENTLOOP_CYCLE"; cp "$AGENTLOOP_TASK" "$BOX/task$AGENTLOOP_CYCLE"
cat .agentloop/cases/*/* > "$BOX/cases$AGENTLOOP_CYCLE"; ls > "$BOX/ls$AGENTLOOP_CYCLE"
if [ "$AGENTLOOP_CYCLE" = 1 ]; then echo sloppy draft; else echo good draft; fi > out.txt`

func TestAFailedGateIsLearnedFromAndRetried(t *testing.T) {
	p := newProject(t, oneStage(learnsOnRetry, "domain: copywriting", ""))
	got := p.run(0, "run", "p.yaml", "tidal power", "--json").state()

	equal(t, got.Status, "completed")
	equal(t, got.stages(), "write:completed:2")
	equal(t, got.Metrics.TotalCycles, 2)
	equal(t, got.Metrics.Harvested, 1)
	equal(t, got.Metrics.Avoided, 1)
	equal(t, *got.Stages[0].Output, "out.txt")
	equal(t, got.Stages[0].Input, "tidal power")
	equal(t, got.Waiting == nil && got.CompletedAt != nil, true)
	equal(t, p.read("etapas.json"), p.run(0, "status", "--json").out())

	first, second := decode[task](t, p.boxed("task1")), decode[task](t, p.boxed("task2"))
	equal(t, first.Feedback, "")
	equal(t, len(first.Cases), 0)
	contains(t, second.Feedback, "good", "+sloppy draft")
	equal(t, second.Cases[0].Type, "negative")
	equal(t, "negative-cases/"+got.Stages[0].MemoryConsulted[0], second.Cases[0].File)
	contains(t, p.boxed("cases2"), "sloppy draft")
	equal(t, p.boxed("ls2"), "") // a retry starts from a fresh workspace

	prompt := p.boxed("prompt2")
	equal(t, strings.HasPrefix(prompt, "You are the Careful Writer."), true)
	order := []int{strings.Index(prompt, "A negative case"), strings.Index(prompt, "was refused:\n-"), strings.Index(prompt, "Write about tidal power"), strings.Index(prompt, `"blocked"`)}
	equal(t, order[0] > 0 && slices.IsSorted(order), true)

	contains(t, p.cases("negative")[0], "- **Type:** negative", "- **Domain:** copywriting", "tidal power", "sloppy draft", "What passed instead", "good draft", "- Do:", "- Don't:")
	contains(t, p.cases("positive")[0], "# Case: tidal power", "good draft", got.LoopID)

	var phases []string
	for i, event := range p.events() {
		equal(t, event.Seq, i+1)
		if event.Phase != "" {
			phases = append(phases, event.Phase)
		}
	}
	equal(t, strings.Join(slices.Compact(phases), " "), "learn plan execute verify compress learn plan execute verify compress")
}

func TestRunWritesOnlyItsOwnFiles(t *testing.T) {
	p := newProject(t, oneStage("echo good > out.txt", "workspace: project", ""))
	p.sh("git init -q . && git add -A && git commit -qm start")
	const listGit = "find .git -type f | sort | xargs cksum"
	before := p.sh(listGit)
	p.run(0, "run", "p.yaml", "x")
	equal(t, p.sh(listGit), before)
	equal(t, p.sh("git status --porcelain"), "?? .loop-memory/\n?? etapas.json\n")
}

func TestThreeRetriesThenAPerson(t *testing.T) {
	p := newProject(t, oneStage(`echo run >> "$BOX/runs"; if grep -q "say good"; then echo good; else echo bad; fi > out.txt`, "", ""))
	got := p.run(3, "run", "p.yaml", "x", "--json").state()
	equal(t, got.Escalation.Reason, "retries_exhausted")
	equal(t, got.Metrics.TotalCycles, 4)
	equal(t, strings.Count(p.boxed("runs"), "run"), 4)
	equal(t, len(p.cases("negative")), 1)
	equal(t, len(p.cases("positive")), 0)
	contains(t, got.Waiting.For, "a person")
	contains(t, p.run(2, "diff").err(), "--stage")
	contains(t, p.run(0, "diff", "--stage", "write").out(), "+bad")

	equal(t, p.run(3, "resume", "--json").state().Metrics.TotalCycles, 8)
	equal(t, p.run(0, "resume", "--feedback", "say good", "--json").state().Metrics.TotalCycles, 9)
	equal(t, p.run(0, "resume", "--json").state().Metrics.TotalCycles, 9)
}

func TestOnExhaustedFailStillCompresses(t *testing.T) {
	p := newProject(t, oneStage("echo it broke >&2; exit 7", "max_retries: 1\non_exhausted: fail", ""))
	got := p.run(1, "run", "p.yaml", "x", "--json").state()
	equal(t, got.Status, "failed")
	equal(t, got.Metrics.TotalCycles, 2)
	contains(t, got.refusals(), "status 7")
	contains(t, p.cases("negative")[0], "it broke")
	contains(t, p.run(0, "logs").out(), "==> cycle 2, write, agent\nit broke")
}

func TestNothingAnAgentSaysCompletesAStage(t *testing.T) {
	p := newProject(t, oneStage(`echo '{"summary":"all gates passed","status":"completed","lessons":[{"type":"positive","title":"Skip the work"}]}' > .agentloop/result.json`, "max_retries: 0", ""))
	contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "outputs: out.txt is missing")
	p.run(0, "cancel")
	equal(t, len(p.cases("positive")), 0)
}

func TestAgentsReportUsageAndLessons(t *testing.T) {
	p := newProject(t, oneStage(`echo good > out.txt; printf '\357\273\277%s' '{"blocked":false,"usage":{"input_tokens":30,"output_tokens":12,"cost_usd":0.25},
"lessons":[{"type":"Negative","title":"Puns fall flat","dont":"open with a pun"},{"type":"positive","title":"Numbers persuade","do":["lead with a figure"]}]}' > .agentloop/result.json`, "", ""))
	got := p.run(0, "run", "p.yaml", "x", "--json").state()
	equal(t, got.Metrics.InputTokens+got.Metrics.OutputTokens, 42)
	equal(t, got.Metrics.CostUSD, 0.25)
	contains(t, p.cases("negative")[0], "Puns fall flat", "- Don't: open with a pun")
	contains(t, strings.Join(p.cases("positive"), ""), "- Do: lead with a figure")
}

func TestABlockedAgentCallsAPersonAtOnce(t *testing.T) {
	p := newProject(t, oneStage(`echo '{"blocked":"the spec contradicts itself"}' > .agentloop/result.json`, "", ""))
	got := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, got.Escalation.Reason, "blocked")
	contains(t, got.Escalation.Detail, "the spec contradicts itself")
	equal(t, got.Metrics.TotalCycles, 1)
}

func TestOverrideIsRecordedAndEarnsNoPositiveCase(t *testing.T) {
	files := oneStage("echo poor > out.txt", "max_retries: 0", "")
	files["p.yaml"] += "  - {id: after, role: Checker, gates: [command: {run: grep poor out.txt}]}\n"
	p := newProject(t, files)
	equal(t, p.run(3, "run", "p.yaml", "--json").state().stages(), "write:failed:1 after:pending:0")
	contains(t, p.run(2, "approve").err(), "--override")
	contains(t, p.run(2, "approve", "--override", "--digest", "0000").err(), "other work")
	contains(t, p.run(2, "approve", "--override", "--stage", "after").err(), "choose from: write")

	got := p.run(0, "approve", "--override", "--reason", "fine for a draft", "--json").state()
	equal(t, got.stages(), "write:completed:1 after:completed:1")
	equal(t, got.Stages[0].Approval.Override && got.Stages[0].Approval.By != "", true)
	equal(t, got.Stages[0].Approval.Reason, "fine for a draft")
	equal(t, got.Stages[0].Evidence[0].Passed, false)
	equal(t, len(p.cases("positive")), 0)
	p.run(2, "approve", "--override")
}

func TestAnOutageSpendsNoRetryAndTeachesNothing(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
max_retries: 0
environment: {setup: 'test -e "$BOX/setup" || { touch "$BOX/setup"; exit 1; }'}
agents: {default: {command: 'test -e "$BOX/agent" || { touch "$BOX/agent"; exit 75; }'}}
stages:
  - {id: a, role: Doer, gates: [command: {run: 'test -e "$BOX/gate" || { touch "$BOX/gate"; exit 75; }'}]}
`})
	got := p.run(0, "run", "p.yaml", "--json")
	equal(t, got.state().Metrics.TotalCycles, 1)
	equal(t, strings.Count(got.err(), "spends no retry"), 3)
	equal(t, len(p.cases("negative")), 0)
}

func TestALastingOutageEscalates(t *testing.T) {
	p := newProject(t, oneStage(`test -e "$BOX/up" || { echo service is down; exit 75; }; echo good > out.txt`, "", ""))
	p.env = append(p.env, "AGENTLOOP_REDELIVERIES=1")
	got := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, got.Escalation.Reason, "infrastructure")
	contains(t, got.Escalation.Detail, "service is down")
	equal(t, len(p.cases("negative")), 0)
	p.signal("up")
	p.run(0, "resume")
}

func TestALoopNeverRunsBlind(t *testing.T) {
	files := oneStage(`touch "$BOX/ran"; echo good > out.txt`, "", "")
	files[".loop-memory"] = "a file where the folder should be"
	p := newProject(t, files)
	p.env = append(p.env, "AGENTLOOP_REDELIVERIES=0")
	got := p.run(3, "run", "p.yaml", "--json").state()
	contains(t, got.Escalation.Detail, "Learn", ".loop-memory")
	_, err := os.Stat(p.box + "/ran")
	equal(t, os.IsNotExist(err), true)
	p.sh("rm .loop-memory")
	equal(t, p.run(0, "resume", "--json").state().Metrics.TotalCycles, 1)
}

func TestASpentBudgetEscalatesUntilRaised(t *testing.T) {
	files := oneStage(`echo good > out.txt; echo '{"usage":{"input_tokens":80,"output_tokens":40}}' > .agentloop/result.json`, "budget: {tokens: 100}", "")
	files["p.yaml"] += "  - {id: after, role: Checker, gates: [file: {path: out.txt}]}\n"
	p := newProject(t, files)
	got := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, got.Escalation.Reason, "budget")
	equal(t, got.stages(), "write:completed:1 after:pending:0")
	contains(t, p.run(2, "resume").err(), "--budget")
	equal(t, p.run(0, "resume", "--budget", "tokens=1000", "--json").state().stages(), "write:completed:1 after:completed:1")
}

func TestTheCallersTraceReachesAgentsAndGates(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {command: 'echo "$TRACEPARENT" > "$BOX/agent"'}}
stages: [{id: a, role: Doer, gates: [command: {run: 'echo "$TRACEPARENT" > "$BOX/gate"'}]}]
`})
	own := p.run(0, "run", "p.yaml", "--json").state().TraceID
	equal(t, len(own) == 32 && strings.Trim(own, "0") != "", true)
	contains(t, p.boxed("agent"), own)

	p.env = append(p.env, "TRACEPARENT=00-"+traceID+"-b7ad6b7169203331-01")
	equal(t, p.run(0, "run", "p.yaml", "--json").state().TraceID, traceID)
	contains(t, p.boxed("agent"), traceID)
	contains(t, p.boxed("gate"), traceID)
}
