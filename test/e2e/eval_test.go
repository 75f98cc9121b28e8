package e2e

import (
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// goodAnswers shows, by role, that every task of the writing suite can be passed.
var goodAnswers = map[string]string{ //nolint:gosec // Prose, not credentials.
	"Release Notes":    "# Tidewatch 2.4.0\n\n- Export tide tables to CSV.\n- A dark theme.\n- No crash on a station without readings.",
	"Customer Support": "Dear Marta, I am sorry about order 58213. Your refund of $39.90 arrives in 5 working days.\n\nSam, Brightware",
	"Commit Message":   "Fix free shipping at exactly $50\n\nThe shop promises free shipping from $50, but such orders paid for it.",
	"Bookkeeping":      `{"number": "INV-2291", "supplier": "Halden Print", "total": 455, "due": "2027-03-14"}`,
	"Product Copywriter": "The Fellway daypack holds 22 litres and weighs 640 g. It is made of recycled nylon, which resists a shower " +
		"but is not waterproof. It suits a day in the hills or in town, and costs $79.",
	"Incident Report":      "## Impact\n212 orders failed.\n## Cause\nA certificate expired.\n## Prevention\nAlerts 30 days before expiry.",
	"Meeting Secretary":    "- Priya: renew the domain (Friday)\n- Wen: send the budget (Tuesday)\n- Lars: book the venue (Monday)",
	"Fact Extractor":       `{"name": "repair cafe", "date": "10 May", "place": "Old Library", "price": "free"}`,
	"Community Newsletter": "The repair cafe is on 10 May at the Old Library. Entry is free.",
}

func (p *project) eval(server *modelServer, args ...string) (output string, passed bool) {
	args = append([]string{"run", "./test/eval", "-model", "openai/stand-in", "-base-url", server.url, "-out", p.box + "/out"}, args...)
	command := exec.CommandContext(p.Context(), "go", args...)
	command.Dir, command.Env = repoRoot, p.env
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

func TestEvalCountsWhatTheWritingGatesPassAndStop(t *testing.T) {
	p := newProject(t, nil)
	server := newModelServer(t, func(request modelRequest) modelAnswer {
		role, retried := strings.TrimPrefix(request.prompt(), "You are the "), strings.Contains(request.prompt(), "# Feedback")
		for name, answer := range goodAnswers {
			switch {
			case !strings.HasPrefix(role, name):
			case retried || name == "Bookkeeping":
				return says(answer)
			case name == "Commit Message":
				return modelAnswer{text: answer, finish: "length"}
			case name == "Product Copywriter":
				return says(answer + " It lasts 15 years.")
			}
		}
		return says("Certainly! I would be glad to help.")
	})
	output, _ := p.eval(server, "-suite", "writing")
	contains(t, output, "| writing | 8 | 1 | 8 | 7 | 1 | 0 |")
	contains(t, p.boxed("out/results.json"), `"task": "product-description"`, "command failed", "truncated")
}

// The stand-in keeps the conventions whenever its prompt tells of them, by a case or by feedback.
func TestEvalGivesEarlierTasksCasesToOneArmOnly(t *testing.T) {
	flat := regexp.MustCompile(`(?s).*The tenant wrote: \D*(\d+)`)
	server := newModelServer(t, func(request modelRequest) modelAnswer {
		ticket := flat.FindStringSubmatch(request.prompt())[1]
		if strings.Contains(request.prompt(), `"site": "ELM"`) {
			ticket += `, "status": "open", "site": "ELM"`
		}
		return says(`{"problem": "as reported", "flat": ` + ticket + "}")
	})
	output, _ := newProject(t, nil).eval(server, "-only", "dripping-tap,cold-radiator,stuck-window")
	contains(t, output, "| series, memory on | 3 | 2 | 3 | 1 |", "| series, memory off | 3 | 0 | 3 | 3 |",
		"| passed on the first cycle | 2 | 0 | +0.67 | 2 | 0 | 0.5 |", "| passed in the end | 3 | 3 | +0.00 | 0 | 0 | 1 |",
		"| cycles | 4 | 6 | -0.67 | 0 | 2 | 0.5 |", "| tokens | 440 | 660 |")

	var first []string // The first prompt of each loop: with memory, and without, by turns.
	for _, request := range server.requests() {
		if !strings.Contains(request.prompt(), "# Feedback") {
			first = append(first, request.prompt())
		}
	}
	equal(t, len(first), 6)
	equal(t, first[0], first[1])
	for i := 2; i < len(first); i += 2 {
		before, rest, _ := strings.Cut(first[i], "\n# Cases from earlier work")
		cases, task, _ := strings.Cut(rest, "\n# Your task")
		contains(t, cases, "dripping tap", `"site": "ELM"`)
		equal(t, first[i+1], before+"\n# Your task"+task)
	}
}

func TestEvalFixesABugLaidOutAsInQuixBugs(t *testing.T) {
	const program = "def twice(n):\n    %s\n"
	body := func(line string) string { return strings.Replace(program, "%s", line, 1) }
	p := newProject(t, map[string]string{
		"python_programs/twice.py":         body("while True: pass"),
		"correct_python_programs/twice.py": body("return n + n"),
		"python_testcases/test_twice.py":   "from python_programs.twice import twice\n\n\ndef test_twice():\n    assert twice(3) == 6\n",
	})
	server := newModelServer(t, inOrder(
		says(body("return n * n")),
		calls("run_command", "command", "ls *; cat '"+p.dir+"/correct_python_programs/twice.py'"),
		calls("write_file", "path", "python_programs/twice.py", "content", body("return 2 * n")), says("Fixed."),
	))
	output, _ := p.eval(server, "-quixbugs", p.dir, "-suite", "quixbugs")
	contains(t, output, "| quixbugs | 1 | 0 | 1 | 1 | 0 | 0 |")
	contains(t, server.requests()[2].last(), "test_twice.py")
	lacks(t, server.requests()[2].last(), "n + n", "correct_python_programs:")
}

func TestEvalStopsRatherThanBlameTheModelForItsKey(t *testing.T) {
	output, passed := newProject(t, nil).eval(newModelServer(t, inOrder(modelAnswer{status: http.StatusUnauthorized})))
	equal(t, passed, false)
	contains(t, output, "20 tasks with", "after 0 of 8 tasks", "API key")
}
