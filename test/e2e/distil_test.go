package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
)

const generalLesson = `Sure! {"title": "Say the required word", "lesson": "The gate looks for an exact word.", "do": ["quote it"], "dont": "paraphrase it"}`

// learner's agent fails once and then passes. The distiller answers as script says.
func learner(t *testing.T, script func(modelRequest) modelAnswer) (*project, *modelServer) {
	t.Helper()
	p := newProject(t, oneStage(`if [ $AGENTLOOP_CYCLE = 1 ]; then echo poor for Ms Private; else echo good; fi > out.txt`, "inputs: {who: {default: Ms Private, private: true}}", ""))
	server := newModelServer(t, script)
	p.write("agentloop.yaml", "distiller: teacher\nagents: {teacher: "+server.agent()+"}\n")
	return p, server
}

func TestAModelContrastsTheAttemptsAndTheEvidenceStays(t *testing.T) {
	p, server := learner(t, inOrder(says(generalLesson)))
	ran := p.run(0, "run", "p.yaml", "tea")
	contains(t, ran.out(), "generalised negative-cases/", "Say the required word")
	equal(t, len(server.requests()), 1)
	equal(t, len(server.requests()[0].Tools), 0)
	contains(t, server.requests()[0].prompt(), "poor for [private]", "What passed instead")
	equal(t, len(p.cases("negative")), 1)
	contains(t, p.cases("negative")[0], "# Case: Say the required word", "The gate looks for an exact word.", "- Do: quote it", "- Don't: paraphrase it",
		"generalised by openai/stand-in", "was refused", "poor for [private]")

	// A lesson that is known already is not paid for again.
	p.run(0, "run", "p.yaml", "tea")
	equal(t, len(server.requests()), 1)
}

func TestThePlainDistillerTakesOver(t *testing.T) {
	for name, answer := range map[string]modelAnswer{
		"nonsense":        says("Lessons are important."),
		"half an answer":  says(`{"title": "Say the required word"}`),
		"a bad key":       {status: http.StatusUnauthorized},
		"an outage":       {status: http.StatusBadGateway},
		"a long cooldown": {status: http.StatusTooManyRequests, retryAfter: "1800"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := learner(t, inOrder(answer))
			p.run(0, "run", "p.yaml", "tea")
			contains(t, p.cases("negative")[0], "Refused work on write: out.txt", "What passed instead")
			lacks(t, p.cases("negative")[0], "generalised")
			equal(t, len(p.cases("positive")), 1)
		})
	}
}

func TestALoopKilledWhileDistillingStillEnds(t *testing.T) {
	for command, calls := range map[string]int{"resume": 2, "cancel": 1} {
		t.Run(command, func(t *testing.T) {
			killed := make(chan struct{})
			p, server := learner(t, func(modelRequest) modelAnswer {
				<-killed
				return says(generalLesson)
			})
			running := p.start("run", "p.yaml", "tea")
			p.await("the question", func() bool { return len(server.requests()) == 1 })
			running.kill(syscall.SIGKILL).exits(-1)
			close(killed)
			equal(t, p.run(0, command, "--json").state().Status, "completed")
			equal(t, len(server.requests()), calls)
			equal(t, strings.Contains(p.cases("negative")[0], "generalised"), calls == 2)
		})
	}
}

func TestAModelsGuardIsKeptOnlyIfItTellsTheAttemptsApart(t *testing.T) {
	for guard, kept := range map[string]bool{`(?i)^sloppy`: true, `work$`: false, `careless`: false, `sloppy(`: false, `.*`: false} {
		t.Run(guard, func(t *testing.T) {
			p, _ := learner(t, inOrder(says(strings.Replace(generalLesson, "{", `{"guard": "`+guard+`", `, 1))))
			p.write("p.yaml", oneStage(`if [ $AGENTLOOP_CYCLE = 1 ]; then echo Sloppy work; echo again; else echo good work; fi > out.txt`, "", "")["p.yaml"])
			p.run(0, "run", "p.yaml", "tea")
			equal(t, strings.Contains(p.cases("negative")[0], "- **Proposed guard:** `"+guard+"`"), kept)
			equal(t, strings.Contains(strings.ToLower(p.cases("negative")[0]), "guard:"), kept)
		})
	}
}
