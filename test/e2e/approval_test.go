package e2e

import (
	"net/http"
	"strings"
	"testing"
)

const twoApprovals = `
max_retries: 1
agents: {default: {command: 'cat > "$BOX/$AGENTLOOP_STAGE.prompt"; echo "$AGENTLOOP_STAGE $AGENTLOOP_CYCLE" | tee -a "$BOX/runs" > $AGENTLOOP_STAGE.txt'}}
stages:
  - {id: left, role: L, needs: [], outputs: [left.txt], gates: [file: {path: left.txt}, approval: {by: legal}]}
  - {id: right, role: R, needs: [], outputs: [right.txt], gates: [approval, file: {path: right.txt}]}
  - {id: after, role: A, needs: [left], outputs: [after.txt], gates: [file: {path: after.txt}]}
`

func (p *project) digestOf(stage int) string {
	p.Helper()
	return decode[struct{ Stages []struct{ Digest string } }](p, p.run(0, "status", "--json").out()).Stages[stage].Digest
}

func TestParallelApprovalsEachLandOnceOnTheirOwnStage(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": twoApprovals})
	ran := p.run(3, "run", "p.yaml")
	left, right := p.digestOf(0), p.digestOf(1)
	contains(t, ran.out(), "left (by legal), right", "approve --stage left --digest "+left[:12], "reject --stage right")
	equal(t, p.status().Escalation.Reason, "approval")
	contains(t, p.run(0, "diff", "--stage", "right").out(), "+right 1")
	contains(t, p.run(2, "approve").err(), "several stages wait")
	contains(t, p.run(2, "approve", "--stage", "left", "--digest", right).err(), "other work")
	contains(t, p.run(2, "approve", "--stage", "after").err(), "no work waiting")
	equal(t, p.run(3, "resume", "--json").state().stages(), "left:in_progress:1 right:in_progress:1 after:pending:0")
	p.run(3, "recheck")

	first, second := p.start("approve", "--stage", "left", "--reason", "fine"), p.start("approve", "--stage", "left", "--reason", "fine")
	first.exits(3)
	second.exits(3)
	equal(t, p.status().stages(), "left:completed:1 right:in_progress:1 after:completed:1")
	equal(t, strings.Count(p.run(0, "events").out(), "stage_approved"), 1)

	p.run(3, "reject", "--reason", "too <terse>")
	contains(t, p.boxed("right.prompt"), "too <terse>", "+right 1")
	contains(t, p.run(2, "approve", "--digest", right[:12]).err(), "other work since you looked")
	got := p.run(0, "approve", "--apply", "--json").state()
	equal(t, got.stages(), "left:completed:1 right:completed:2 after:completed:1")
	equal(t, got.Stages[0].Approval.Override, false)
	equal(t, got.Stages[0].Evidence[1].Gate+" "+got.Stages[0].Evidence[1].Details["reason"].(string), "approval fine")
	equal(t, p.read("right.txt"), "right 2\n")
	equal(t, len(p.cases("positive")), 1)
	contains(t, p.cases("negative")[0], "too <terse>")
	p.run(0, "recheck")
	p.run(2, "reject")
}

func TestAPersonIsAskedOnlyOnceTheOtherGatesPassAndRejectionsAreBounded(t *testing.T) {
	files := oneStage(`if [ $AGENTLOOP_CYCLE = 1 ]; then echo bad; else echo good; fi > out.txt`, "max_retries: 1\non_exhausted: fail", "")
	p := newProject(t, map[string]string{"p.yaml": strings.Replace(files["p.yaml"], "good}]", "good}, approval]", 1)})
	equal(t, p.run(3, "run", "p.yaml", "--json").state().Metrics.TotalCycles, 2)
	equal(t, p.run(1, "reject", "--json").state().Status, "failed")
	equal(t, len(p.cases("positive")), 0)
}

func judged(t *testing.T, answers ...modelAnswer) (*project, *modelServer) {
	t.Helper()
	files := oneStage(`cat > "$BOX/prompt"; printf 'good\ntake %s\n' $AGENTLOOP_CYCLE > out.txt`, "max_retries: 1", "")
	p := newProject(t, map[string]string{
		"p.yaml": strings.Replace(files["p.yaml"], "good}]", "good}, judge: {path: out.txt, rubric: 'Is it about {{.goal}}?', min_score: 8, agent: critic}]", 1),
	})
	server := newModelServer(t, inOrder(answers...))
	p.write("agentloop.yaml", "environment: {env: [BOX]}\nagents: {critic: "+server.agent()+"}\n")
	return p, server
}

func TestAJudgeRefusesWithLinesAndThenPasses(t *testing.T) {
	p, server := judged(t, says(`{"findings": [{"line": 2, "message": "name the tea"}], "score": 4}`),
		modelAnswer{status: http.StatusTooManyRequests}, says("Lovely work!"), says("```json\n{\"score\": \"8.5\"}\n```"))
	ran := p.run(0, "run", "p.yaml", "tea", "--json")
	equal(t, ran.state().stages(), "write:completed:2")
	equal(t, ran.state().Metrics.InputTokens, 300)
	contains(t, ran.out(), `"score": 8.5`)
	contains(t, p.boxed("prompt"), "scored out.txt 4 of 10", "name the tea (out.txt:2)")
	contains(t, server.requests()[0].prompt(), "Is it about tea?", "2| take 1")
	lacks(t, server.requests()[3].prompt(), "name the tea")
	contains(t, p.run(0, "recheck").out(), "judge passed (score 8.5)")
	equal(t, len(server.requests()), 4)
}

func TestAJudgeThatCannotJudgeNeverPasses(t *testing.T) {
	p, _ := judged(t, says(`{"score": 11}`), says(`The file says {"score": 10}. My verdict: {"score": 1}`), says(`f(){} is fine. {"score": 9}`))
	got := p.run(3, "run", "p.yaml", "tea", "--json").state()
	contains(t, got.Escalation.Reason+": "+got.Escalation.Detail, "infrastructure", "no usable score", "several scores")
	equal(t, p.run(0, "resume", "--json").state().stages(), "write:completed:1")
	equal(t, len(p.cases("negative")), 0)
	p.write("agentloop.yaml", "")
	contains(t, p.run(2, "validate", "p.yaml").err(), `p.yaml:10:`, `agent "critic", which does not exist`)
}

func TestAJudgeWorksAlone(t *testing.T) {
	p, _ := judged(t, says(`{"score": 9}`), says(`{"score": 2}`), modelAnswer{status: http.StatusUnauthorized, text: "bad key"})
	p.write("essay.md", "Tea is good.\n")
	judge := []string{"gate", "judge", "essay.md", "--set", "rubric=Is it clear?", "--set", "agent=critic"}
	contains(t, p.run(0, judge...).out(), "score 9")
	p.run(1, judge...)
	contains(t, p.run(4, judge...).err(), "bad key")
	contains(t, p.run(2, judge[:5]...).err(), `agent "default"`)
}

func TestRecheckRunsTheGatesAgainAndNothingElse(t *testing.T) {
	p := newProject(t, map[string]string{"src.txt": "old\n", "p.yaml": `
workspace: project
agents: {default: {command: 'echo ran >> "$BOX/agents"; echo new > src.txt'}}
stages: [{id: edit, role: Editor, gates: [command: {run: 'echo ran >> "$BOX/gates"; grep new src.txt && test ! -e "$BOX/broken"'}]}]
`})
	p.run(0, "run", "p.yaml")
	log, state := p.run(0, "events").out(), p.read("etapas.json")
	p.write("src.txt", "edited since\n")
	verdicts := decode[[]struct {
		Stage string
		verdict
	}](t, p.run(0, "recheck", "--json").out())
	equal(t, len(verdicts), 1)
	equal(t, verdicts[0].Stage+" "+verdicts[0].Gate, "edit command")
	p.signal("broken")
	contains(t, p.run(1, "recheck").out(), "edit: command failed")
	equal(t, p.boxed("agents")+p.boxed("gates"), strings.Repeat("ran\n", 1+3))
	equal(t, p.run(0, "events").out()+p.read("etapas.json"), log+state)
}
