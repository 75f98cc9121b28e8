package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const outreach = `name: outreach
domain: sales
inputs: {email: {private: true}}
agents:
  default: {template: {hook.txt: "{{.inputs.hook}}, {{.inputs.company}} ({{.inputs.email}})"}}
stages: [{id: write, role: Writer, outputs: [hook.txt], harvest: {hook: hook.txt}, gates: [file: {path: hook.txt}]}]
`

var hooks = []string{"Congratulations on the new depot", "Our discount ends on Friday"}

// leadRows returns 40 rows, of which the even ones have the first hook.
func leadRows(header string, row func(i int) string) string {
	rows := []string{header}
	for i := range 40 {
		rows = append(rows, row(i))
	}
	return strings.Join(rows, "\r\n")
}

func replies(replied func(i int) bool) string {
	return leadRows("\ufeffCampaign report\r\nE-mail Address;Replied\r\nnobody@elsewhere.example;true", func(i int) string {
		return fmt.Sprintf(" Lead%d@Example.com;%v", i, replied(i))
	})
}

var outreachFiles = map[string]string{
	"p.yaml":    outreach,
	"next.yaml": oneStage(`cat "$AGENTLOOP_TASK" - > "$BOX/briefing"; echo good > out.txt`, "domain: sales", "")["p.yaml"],
	"leads.csv": leadRows("email,company,hook", func(i int) string { return fmt.Sprintf("lead%d@example.com,Firm%d,%s", i, i, hooks[i%2]) }),
	"crm.csv":   replies(func(i int) bool { return i%4 == 0 || i == 1 }),
}

var (
	sendOutreach = []string{"batch", "p.yaml", "leads.csv", "--goal", "sell rota software", "--out", "sent.jsonl"}
	joinReplies  = []string{"memory", "outcome", "crm.csv", "--key", "e-mail address", "--metric", "replied"}
)

func TestLateOutcomesReachLearnAndBlameAnAngle(t *testing.T) {
	everywhere(t, outreachFiles, func(p *project, sync func(string)) {
		contains(p, p.run(2, joinReplies...).err(), "crm.csv", `no key in "e-mail address" is an input`)
		p.run(0, sendOutreach...)
		joined := p.run(0, joinReplies...).out()
		contains(p, joined, "40 outcomes joined to loops, by their email", "1 row, the first at line 3", "replied 50% (10 of 20): “"+hooks[0], "replied 5% (1 of 20, underperforms): “"+hooks[1])
		equal(p, p.run(0, joinReplies...).out(), joined)
		sync("pull")
		equal(p, len(p.cases("negative")), 1)
		contains(p, p.cases("negative")[0], hooks[1], "1 of the 20 loops", "- **Domain:** sales", "- **Source:** loop ")

		p.await("every replica to have the rates", func() bool {
			return strings.Contains(p.run(0, "run", "next.yaml", "sell rota software").err(), "(10 of 20)")
		})
		contains(p, p.boxed("briefing"), "# Response rates", "(1 of 20, underperforms)", `"rate": 0.05`, "Underperforming hook, by replied")
		lacks(p, strings.ToLower(p.boxed("briefing")+p.sh("cat .loop-memory/*/*")), "example.com")

		p.write("crm.csv", replies(func(i int) bool { return i%4 == 0 }))
		p.run(0, joinReplies...)
		sync("pull")
		contains(p, p.cases("negative")[0], "0 of the 20 loops")
		p.write("crm.csv", replies(func(i int) bool { return i%4 < 2 }))
		lacks(p, p.run(0, joinReplies...).out(), "underperforms")
		equal(p, p.stats("negative-cases/CASE-001").Retired, true)

		p.write("crm.csv", outreachFiles["crm.csv"])
		p.run(0, joinReplies...)
		equal(p, p.stats("negative-cases/CASE-001").Retired, false)
		sync("pull")
		p.sh(`echo "- Do: mind my note." >> "$(ls .loop-memory/negative-cases/*)"`)
		sync("push")
		edited := p.cases("negative")[0]
		p.write("crm.csv", replies(func(i int) bool { return i%4 == 0 }))
		p.run(0, joinReplies...)
		contains(p, p.run(0, append(joinReplies, "--unwanted")...).out(), "lower is better, underperforms): “"+hooks[0])
		sync("pull")
		equal(p, len(p.cases("negative")), 2)
		equal(p, p.cases("negative")[0], edited)
	})
}

func TestAnAngleKeepsItsCaseAsMoreLeadsAnswer(t *testing.T) {
	everywhere(t, outreachFiles, func(p *project, sync func(string)) {
		p.run(0, append(sendOutreach, "--concurrency", "1")...)
		// The earliest leads with the second hook are the last to be known.
		for _, known := range []int{17, 18, 20} {
			rows := replies(func(i int) bool { return i%2 == 0 })
			for i := 1; i < 2*(20-known); i += 2 {
				rows = strings.Replace(rows, fmt.Sprintf("Lead%d@Example.com;false", i), fmt.Sprintf("Lead%d@Example.com;pending", i), 1)
			}
			p.write("crm.csv", rows)
			p.run(0, joinReplies...)
			sync("pull")
			equal(p, len(p.cases("negative")), 1)
			contains(p, p.cases("negative")[0], fmt.Sprintf("0 of the %d loops", known))
		}
	})
}

func TestThePartsOfAPrivateInputStayOutOfCases(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml":    strings.Replace(outreach, "{email:", "{lead: {private: true}, to: {private: true}, other:", 1),
		"lead.json": `{"company" : "Acme Holdings"}`,
	})
	p.run(0, "run", "p.yaml", "sell rota software", "--input", "lead=@lead.json", "--input", "to=Ann Lee <ann@acme.example>",
		"--input", "hook=Hello to your company", "--input", "company=Acme Holdings", "--input", "email=ann@acme.example")
	contains(t, p.cases("positive")[0], "Hello to your company, [private] ([private])")
	lacks(t, strings.ToLower(p.cases("positive")[0]), "acme")
}

func TestOutcomesOutliveTheirLoops(t *testing.T) {
	p := newProject(t, outreachFiles)
	p.run(0, sendOutreach...)
	p.write("agentloop.yaml", "retention: 1s\nlanguage: ja\n")
	p.await("the loops to expire", func() bool {
		time.Sleep(300 * time.Millisecond)
		return strings.TrimSpace(p.run(0, "list", "--json").out()) == "[]"
	})
	contains(t, p.run(0, joinReplies...).out(), "40 outcomes joined")
	contains(t, p.cases("negative")[0], "# ケース: 成果の低い hook", `20 件のうち、"replied" は 1 件（5%）だった。ほかの 20 件では 10 件（50%）`)
}

func TestALongExportIsMatchedByTheInputThatMostOfItFits(t *testing.T) {
	p := newProject(t, outreachFiles)
	p.run(0, append(sendOutreach, "--input", "sender=team@example.com")...)
	var strangers strings.Builder
	for i := range 25000 {
		fmt.Fprintf(&strangers, "\r\nother%d@elsewhere.example;false", i)
	}
	p.write("crm.csv", strings.Replace(outreachFiles["crm.csv"], "nobody@elsewhere.example;true", "team@example.com;true"+strangers.String(), 1))
	contains(t, p.run(0, joinReplies...).out(), "40 outcomes joined to loops, by their email", "(10 of 20)", "(1 of 20, underperforms)")
}

func TestEachItemOfAFanOutHasItsOwnOutcome(t *testing.T) {
	list := leadRows("[", func(i int) string { return fmt.Sprintf(`{"to": "lead%d@example.com", "hook": %q},`, i, hooks[i%2]) })
	p := newProject(t, map[string]string{
		"p.yaml":     strings.NewReplacer("{{.inputs.hook}}, {{.inputs.company}} ({{.inputs.email}})", "{{.item.hook}}", "role:", "for_each: inputs.leads, role:").Replace(outreach),
		"leads.json": strings.TrimSuffix(list, ",") + "]", "crm.csv": outreachFiles["crm.csv"],
	})
	p.run(0, "run", "p.yaml", "sell rota software", "--input", "leads=@leads.json", "--input", "email=team@example.com")
	contains(t, p.run(0, joinReplies...).out(), "by their item.to", "(1 of 20, underperforms): “"+hooks[1])
}
