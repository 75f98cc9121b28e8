package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// commandFor returns the arguments of the command that is offered for the group with this many loops.
func commandFor(r *process, loops int, detail string) []string {
	r.Helper()
	found := regexp.MustCompile(fmt.Sprintf(`\n  %d loops?, such as \S+\n.*%s\n    agentloop (.*)`, loops, detail)).FindStringSubmatch(r.out())
	if found == nil {
		r.Fatalf("no group of %d for %q in:\n%s", loops, detail, r.out()[max(0, len(r.out())-2000):])
	}
	return strings.Fields(found[1])
}

func TestFourHundredLoopsStuckAlikeTakeOneCommand(t *testing.T) {
	embeddedAndServed(t, func(t *testing.T) *project {
		t.Helper()
		rows := "text\n" + strings.Repeat("long\n", 3) + strings.Repeat("short\n", 400)
		return newProject(t, map[string]string{"rows.csv": rows, "agentloop.yaml": `agents: {default: {template: {out.txt: "{{.inputs.text}}"}}}`, "p.yaml": `
max_retries: 0
stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt, not_contains: short}, file: {path: out.txt, not_contains: long}]}]
`})
	}, func(t *testing.T, p *project) {
		t.Helper()
		run := p.run(3, batchOf()...)
		resume := commandFor(run, 400, "refused by file")
		equal(t, resume[3]+" "+resume[4], "--label batch=p:rows")
		other := commandFor(p.run(0, "list"), 3, "refused by file #2")
		equal(t, len(decode[[]state](t, p.run(0, "list", "--json", other[1], other[2], "--limit", "2").out())), 2)

		p.write("agentloop.yaml", `agents: {default: {template: {out.txt: mended}}}`)
		p.run(0, resume...)
		p.run(0, "cancel", other[1], other[2])
		contains(t, p.run(1, batchOf()...).out(), "400 of 403 rows completed, 3 cancelled")
		equal(t, p.results("out.jsonl")[402].Outputs["out.txt"], "mended")
	})
}

func TestFaultsAreGroupedApartAndResumedAFewAtATime(t *testing.T) {
	p := greeter(t, "name\nx\na\nb\nc\nd\ne\nf\n", `
if [ $NAME = x ]; then echo "the disk is full" >&2; exit 75; fi
if [ ! -e "$BOX/up" ]; then echo "no answer from the CRM to request 7f3a9c21-$NAME" >&2; exit 75; fi
echo "$NAME" >> "$BOX/started"; `+waitFor("go"))
	p.env = append(p.env, "AGENTLOOP_REDELIVERIES=0", "AGENTLOOP_CONCURRENCY=2")
	run := p.run(3, batchOf()...)
	commandFor(run, 1, "the disk is full")
	p.signal("up")
	resume := p.start(commandFor(run, 6, "the CRM .*")...)
	p.await("two agents", func() bool { return strings.Count(p.boxed("started"), "\n") >= 2 })
	equal(t, len(decode[[]state](t, p.run(0, "list", "--json", "--status", "running").out())), 2)
	p.signal("go")
	resume.exits(0)
	equal(t, p.paid(), "a b c d e f")
	p.run(3, batchOf()...)
	equal(t, slices.IndexFunc(p.results("out.jsonl")[1:], func(r rowResult) bool { return r.Status != "completed" }), -1)
}

func TestAnEditedPipelineTriesItsStuckRowsAfresh(t *testing.T) {
	p := greeter(t, "name\na\nb\n", `[ $NAME = a ] || [ -e "$BOX/go" ] || exit 1`)
	p.run(3, batchOf()...)
	p.write("p.yaml", p.read("p.yaml")+"# edited\n")
	resume := commandFor(p.run(3, batchOf()...), 1, "refused by agent")
	p.signal("go")
	p.run(0, resume...)
	p.run(0, batchOf()...)
	equal(t, p.paid(), "a b")
}
