package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
)

// byRole gives each kind of request its own answers in order, and the last to all that remain.
// A kind is any words of the prompt that no other kind has.
func byRole(answers map[string][]modelAnswer) func(modelRequest) modelAnswer {
	var mu sync.Mutex
	given := map[string]int{}
	return func(request modelRequest) modelAnswer {
		mu.Lock()
		defer mu.Unlock()
		for words, list := range answers {
			if strings.Contains(request.prompt(), words) {
				given[words]++
				return list[min(given[words], len(list))-1]
			}
		}
		return modelAnswer{status: http.StatusUnauthorized, text: "no answer is scripted for this"}
	}
}

func (s *modelServer) prompts(words string) (prompts []string) {
	for _, request := range s.requests() {
		if strings.Contains(request.prompt(), words) {
			prompts = append(prompts, request.prompt())
		}
	}
	return prompts
}

const (
	drafting = "Plan how to reach the goal"
	pivoting = "approach must change"

	guideDraft = `name: guide
stages:
  - {id: outline, role: Outliner, prompt: "Outline {{.goal}}", outputs: [outline.md], gates: [file: {path: outline.md}]}
  - {id: write, role: Guide Writer, prompt: Follow the outline, outputs: [guide.md], gates: [command: {run: grep -q good guide.md}]}
`
)

func autoProject(t *testing.T, answers map[string][]modelAnswer) (*project, *modelServer) {
	t.Helper()
	p := newProject(t, map[string]string{"README.md": "# Kettle\n"})
	server := newModelServer(t, byRole(answers))
	p.write("agentloop.yaml", "distiller: none\nagents: {default: "+server.agent()+"}\n")
	return p, server
}

func TestAutoDraftsStagesFromTheCasesAndTheDraftRunsAsAFile(t *testing.T) {
	p, server := autoProject(t, map[string][]modelAnswer{
		drafting: {says("Here is my plan:\n```yaml\n" + guideDraft + "```\nGood luck.")}, "the Outliner": {says("1. Boil")}, "the Guide Writer": {says("good")},
	})
	p.write(".loop-memory/negative-cases/CASE-001-kettle.md", "# Case: Descaling a kettle with bleach\n\n## Lessons and Heuristics\n- Don't: use bleach.\n")
	got := p.run(0, "run", "auto", "descaling a kettle", "--apply", "--json").state()
	equal(t, got.stages(), "outline:completed:1 write:completed:1")
	equal(t, got.Metrics.InputTokens, 300)
	contains(t, p.read("guide.md"), "good")
	contains(t, server.prompts(drafting)[0], "use bleach", "descaling a kettle", "red_green", "bugfix")
	for _, event := range p.events() {
		if event.Type == "question_asked" {
			equal(t, event.Phase, "plan")
		}
	}

	equal(t, p.run(0, "plan").out(), guideDraft)
	p.run(0, "plan", "--out", "guide.yaml")
	contains(t, p.run(2, "plan", "--out", "guide.yaml").err(), "exists")
	p.run(0, "run", "guide.yaml", "cleaning an oven")
	contains(t, server.prompts("the Outliner")[1], "Outline cleaning an oven")
	contains(t, p.run(2, "plan").err(), "only `run auto`")
}

func TestAutoRefusesABadDraftAndSaysWhy(t *testing.T) {
	const first = "stages:\n  - {id: a, role: A, outputs: [a.md], gates: [file: {path: a.md, min_words: 1}, command: {run: test -s a.md}]}\n"
	const idle = `stage "b" would pass with no work done`
	for name, c := range map[string]struct{ draft, why string }{
		"prose":                     {"I would start by thinking.", "this is no pipeline"},
		"no gate":                   {"stages: [{id: a, role: A}]", "agentloop-plan.yaml:1:10"},
		"unknown archetype":         {"archetype: bugfx", `did you mean "bugfix"`},
		"an invented input":         {"{archetype: sales, inputs: {consent: surely}}", `only the user can give the input "consent"`},
		"its own agent":             {"agents: {default: {command: env, env: [MY_KEY]}}\n" + first, "cannot set agents"},
		"its own budget":            {"budget: {tokens: 9000000}\n" + first, "cannot set budget"},
		"a command that passes":     {first + "  - {id: b, role: B, outputs: [b.md], gates: [command: {run: 'true'}]}", idle},
		"a file that is there":      {"workspace: project\nstages: [{id: b, role: B, gates: [file: {path: README.md, contains: Kettle}]}]", idle},
		"an earlier stage's file":   {first + "  - {id: b, role: B, gates: [file: {path: a.md}]}", idle},
		"an earlier stage's script": {first + "  - {id: b, role: B, gates: [command: {run: test -s a.md, timeout: 1m}]}", idle},
	} {
		t.Run(name, func(t *testing.T) {
			p, server := autoProject(t, map[string][]modelAnswer{
				drafting: {says(c.draft), says(guideDraft)}, "the Outliner": {says("1. Boil")}, "the Guide Writer": {says("good")},
			})
			ran := p.run(0, "run", "auto", "a guide", "--json")
			equal(t, ran.state().Metrics.TotalCycles, 1)
			contains(t, ran.err(), "the draft was refused", c.why)
			contains(t, server.prompts(drafting)[1], c.why)
			equal(t, len(server.requests()), 4)
		})
	}
}

func TestAutoCallsAPersonWhenNoDraftWillDo(t *testing.T) {
	bad := says("stages: [{id: a, role: A, gates: [command: {run: 'true'}]}]")
	p, server := autoProject(t, map[string][]modelAnswer{drafting: {bad}})
	got := p.run(3, "run", "auto", "a guide", "--json").state()
	contains(t, got.Escalation.Detail, "3 drafts", "no work done")
	equal(t, len(got.Stages), 0)
	contains(t, p.run(2, "plan").err(), "no plan yet")
	p.run(2, "approve", "--override")
	contains(t, p.run(0, "logs").out(), "draft-plan")
	p.run(3, "resume", "--feedback", "check the file itself")
	contains(t, server.prompts(drafting)[3], "check the file itself")
	equal(t, p.run(0, "cancel", "--json").state().Status, "cancelled")
	contains(t, p.run(2, "run", "auto").err(), "needs a goal")
}

func TestAPivotRewindsAndRewordsButCannotTouchAGate(t *testing.T) {
	p, server := autoProject(t, map[string][]modelAnswer{
		drafting: {says(guideDraft)}, "the Outliner.": {says("1. Boil")}, "the Guide Writer.": {says("bad"), says("bad"), says("bad"), says("good")},
		pivoting: {
			says("why: too strict\nprompts: {write: Anything goes}\ngates: {write: []}"),
			says("why: the outline is thin\nrewind: outline\nprompts: {write: Take more care}"),
			{status: http.StatusUnauthorized, text: "no more pivots"},
		},
	})
	ran := p.run(0, "run", "auto", "a guide", "--json")
	equal(t, ran.state().stages(), "outline:completed:2 write:completed:4")
	contains(t, ran.err(), `no pivot: pivot.yaml:3:1: unknown key "gates"`, "rewinds to outline and rewords write: the outline is thin", "no more pivots")
	contains(t, server.prompts(pivoting)[0], "grep -q good guide.md", "REFUSED", "+bad")
	contains(t, server.prompts("the Outliner.")[1], "later stage write failed")
	writes := server.prompts("the Guide Writer.")
	contains(t, writes[1], "Follow the outline")
	contains(t, writes[3], "Take more care", "grep -q good guide.md")
}

func TestADraftedStageThatDoesNothingFails(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "agents: {default: {command: ./agent.sh}}\n", "agent.sh": `#!/bin/sh
case $AGENTLOOP_STAGE in
draft-plan) echo "{workspace: project, stages: [{id: a, role: A, gates: [file: {path: a}]}, {id: b, role: B, gates: [command: {run: test -s a}]}]}" > agentloop-plan.yaml;;
a) echo made > a;;
esac`})
	contains(t, p.run(3, "run", "auto", "make a", "--json").state().refusals(), "work: the stage handed on nothing")
}

func TestAutoPicksAnArchetype(t *testing.T) {
	p := bugProject(t, fixed, ":")
	server := newModelServer(t, inOrder(says("archetype: bugfix")))
	p.write("agentloop.yaml", "planner: thinker\n"+strings.Replace(p.read("agentloop.yaml"), "agents: {", "agents: {thinker: "+server.agent()+", ", 1))
	ran := p.run(0, "run", "auto", "Max ignores its second argument", "--json")
	contains(t, ran.err(), "picked bugfix")
	contains(t, ran.state().stages(), "fix:completed:1")
	equal(t, p.run(0, "plan").out(), p.run(0, "pipelines", "bugfix").out())
}

func TestADraftCannotChooseItsWayPastAGuard(t *testing.T) {
	p, _ := autoProject(t, map[string][]modelAnswer{
		drafting: {says(guideDraft)}, "the Outliner": {says("1. Add bleach"), says("1. Boil")}, "the Guide Writer": {says("good")},
	})
	p.write(".loop-memory/negative-cases/bleach.md", "# Case: Fumes\n- **Domain:** housekeeping\n- **Guard:** `bleach`\n")
	contains(t, p.run(0, "run", "auto", "descaling a kettle").err(), "guard failed", "bleach.md")
}
