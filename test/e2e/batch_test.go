package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

type rowResult struct {
	Row             int
	LoopID          string `json:"loop_id"`
	Status, Error   string
	Inputs, Outputs map[string]string
}

func (p *project) results(path string) (all []rowResult) {
	p.Helper()
	for line := range strings.Lines(p.read(path)) {
		all = append(all, decode[rowResult](p, line))
	}
	return all
}

// outcomes is each result's row, status and output.
func (p *project) outcomes() string {
	p.Helper()
	var all []string
	for _, r := range p.results("out.jsonl") {
		all = append(all, strings.TrimSpace(fmt.Sprint(r.Row, " ", r.Status, " ", r.Outputs["out.txt"])))
	}
	return strings.Join(all, ", ")
}

// paid is the name of each row for each time that its agent ran.
func (p *project) paid() string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(p.boxed("paid"))), " ")
}

func (p *project) remove(path string) {
	p.Helper()
	equal(p, os.RemoveAll(filepath.Join(p.dir, path)), nil)
}

// greeter's agent costs 100 tokens and a dime. It runs script first, with the row's name in $NAME.
func greeter(t *testing.T, rows, script string) *project {
	t.Helper()
	return newProject(t, map[string]string{"rows.csv": rows, "p.yaml": `
max_retries: 0
inputs: {name: {required: true}}
agents: {default: {command: ./agent.sh}}
stages: [{id: greet, role: Greeter, prompt: "Greet {{.inputs.name}}", outputs: [out.txt], gates: [file: {path: out.txt}]}]
`, "agent.sh": `#!/bin/sh
cat > prompt; NAME=$(sed -n 's/^Greet //p' prompt | tail -1)
echo '{"usage": {"input_tokens": 100, "cost_usd": 0.1}}' > .agentloop/result.json
` + script + `
echo "$NAME" >> "$BOX/paid"; printf %s "$NAME" > out.txt
`})
}

func batchOf(more ...string) []string {
	return append([]string{"batch", "p.yaml", "rows.csv", "--out", "out.jsonl"}, more...)
}

func embeddedAndServed(t *testing.T, fresh func(*testing.T) *project, test func(*testing.T, *project)) {
	t.Helper()
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, fresh(t)) })
	t.Run("served", func(t *testing.T) {
		p := fresh(t)
		p.write("p.yaml", strings.ReplaceAll(p.read("p.yaml"), "./agent.sh", filepath.Join(p.box, "agent.sh")))
		p.write(filepath.Join(p.box, "agent.sh"), p.read("agent.sh"))
		serveAll(p, "--no-auth")
		test(t, p)
	})
}

func TestABatchRunsEachRowOnceAndReportsTheBadOnes(t *testing.T) {
	embeddedAndServed(t, func(t *testing.T) *project {
		t.Helper()
		return greeter(t, "\ufeffGuests\r\n NAME ;Zip Code\r\n@p.yaml;007\r\n\r\n;1\r\nb;2;3\r\nc;\r\nc;\r\n", "")
	}, func(t *testing.T, p *project) {
		t.Helper()
		const want = "1 completed @p.yaml, 2 invalid, 3 invalid, 4 completed c, 5 completed c"
		run := p.run(1, batchOf("--input", "zip_code=none")...)
		contains(t, run.err(), "row 2 (line 5): its name is empty", "row 3 (line 6): it has 3 cells")
		contains(t, run.out(), "3 of 5 rows completed, 2 invalid; 300 tokens, $0.30")
		equal(t, p.outcomes(), want)
		results := p.results("out.jsonl")
		equal(t, fmt.Sprint(results[0].Inputs, results[3].Inputs), "map[name:@p.yaml zip_code:007] map[name:c zip_code:none]")
		equal(t, len(decode[[]state](t, p.run(0, "list", "--json", "--label", "batch=p:rows").out())), 3)

		p.run(1, batchOf("--input", "zip_code=none", "--artifacts", "files")...)
		equal(t, p.read("files/"+results[3].LoopID+"/out.txt"), "c")
		p.remove("out.jsonl")
		p.run(1, batchOf("--input", "zip_code=none")...)
		equal(t, p.outcomes(), want)
		equal(t, p.paid(), "@p.yaml c c")
	})
}

func TestABatchRefusesBeforeAnythingRuns(t *testing.T) {
	p := greeter(t, "Nam,id\na,1\n", "")
	p.write("mine.jsonl", "{\"row\": \"mine\"}\n")
	p.write("mine.csv", "a,b\n1,2\n")
	contains(t, p.run(2, batchOf("--key", "code")...).err(), `the column "name" is missing`, "--map name=COLUMN", `--key: the column "code" is missing`, "Nam, id")
	for out, want := range map[string]string{"mine.jsonl": "other than", "mine.csv": "other than", "rows.csv": "file of rows", "out.xlsx": ".jsonl or .csv"} {
		before := p.read(out)
		contains(t, p.run(2, batchOf("--map", "name=nam", "--out", out)...).err(), want)
		equal(t, p.read(out), before)
	}
	equal(t, p.paid(), "")
	p.run(0, batchOf("--map", "name=nam")...)
	contains(t, p.run(2, batchOf("--map", "name=nam", "--goal", "another")...).err(), "results of another")
	equal(t, p.outcomes(), "1 completed a")
}

func TestAKilledBatchGoesOnWhereItStopped(t *testing.T) {
	p := greeter(t, "name\na\nb\nc\nd\n", `if [ $NAME = c ]; then echo > "$BOX/reached"; `+waitFor("go")+"; fi")
	first := p.start(batchOf("--concurrency", "1")...)
	p.awaitBoxed("reached")
	first.kill(syscall.SIGKILL).exits(-1)
	p.await("the agent to end", func() bool { return p.tasks() == 0 })
	equal(t, p.outcomes(), "1 completed a, 2 completed b")
	p.write("out.jsonl", p.read("out.jsonl")[:len(p.read("out.jsonl"))-20])
	p.signal("go")
	// The second waits for the first.
	second := p.start(batchOf()...)
	p.run(0, batchOf()...)
	second.exits(0)
	equal(t, p.outcomes(), "1 completed a, 2 completed b, 3 completed c, 4 completed d")
	equal(t, p.paid(), "a b c d")
}

func TestResultsOutliveTheirLoopsAndTheRowsOrder(t *testing.T) {
	p := greeter(t, "id,name\n-1,=1+1\n2,山田\n3,c\n", "")
	run := batchOf("--out", "out.csv", "--key", "ID")
	p.run(0, run...)
	p.remove(".agentloop")
	p.write("rows.csv", "id,name\n4,d\n2,edited\n-1,=1+1\n")
	p.write("p.yaml", p.read("p.yaml")+"# edited\n")
	contains(t, p.run(0, run...).err(), "1 row edited", "2 rows completed before the pipeline", "1 result in out.csv no longer")
	equal(t, p.paid(), "=1+1 c d 山田")
	text, marked := strings.CutPrefix(p.read("out.csv"), "\ufeff")
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	equal(t, err == nil && marked, true)
	for i := range table {
		table[i] = slices.Delete(table[i], 1, 2)
	}
	equal(t, fmt.Sprint(table), "[[row status id name tokens cost_usd error out.txt] "+
		"[1 completed 4 d 100 0.1  d] [2 completed 2 山田 100 0.1  山田] [3 completed '-1 '=1+1 100 0.1  '=1+1]]")
	equal(t, p.results("out.csv.old")[0].Outputs["out.txt"], "c")
}

func TestLimitAndBudgetCountAcrossRuns(t *testing.T) {
	p := greeter(t, "name\na\nb\nc\nd\ne\nf\ng\nh\n", "")
	contains(t, p.run(0, batchOf("--limit", "1")...).err(), "7 rows left")
	p.run(0, batchOf("--limit", "1")...)
	equal(t, p.paid(), "a b")
	contains(t, p.run(3, batchOf("--budget", "cost_usd=0.5")...).err(), "$0.50 of the budget's $0.50", "3 rows left")
	equal(t, p.paid(), "a b c d e")
	p.remove("out.jsonl")
	p.run(3, batchOf("--budget", "tokens=600")...)
	equal(t, p.paid(), "a b c d e f")
	contains(t, p.run(0, batchOf("--budget", "tokens=800", "--json")...).out(), `"completed": 8`, `"cost_usd": 0.8`)
}

func TestLessonsFromEarlyRowsReachLaterOnes(t *testing.T) {
	p := greeter(t, "name\na\nb\nc\n", `grep -q negative-cases/CASE prompt || exit 0`)
	p.write("p.yaml", strings.Replace(p.read("p.yaml"), "max_retries: 0", "max_retries: 1", 1))
	p.run(0, batchOf("--concurrency", "1")...)
	var stages []string
	for _, r := range p.results("out.jsonl") {
		stages = append(stages, p.status(r.LoopID).stages())
	}
	equal(t, strings.Join(stages, " "), "greet:completed:2 greet:completed:1 greet:completed:1")
}

func TestLinesOfUnitsAndTotalsStartNoLoop(t *testing.T) {
	p := newProject(t, map[string]string{"rows.csv": "First Name,city,amount\n,,$\nAnn,,2\nTotal,Paris,3\nTotal,,5\n", "p.yaml": `
agents: {default: {template: {out.txt: "{{.inputs.first_name}}/{{.inputs.city}}/{{.goal}}"}}}
stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}]}]
`})
	contains(t, p.run(1, batchOf("--map", "goal=amount")...).err(), "a line of totals")
	equal(t, p.outcomes(), "1 invalid, 2 completed Ann//2, 3 completed Total/Paris/3, 4 invalid")
}

func TestGatheredTablesAreJoinedByTheirColumnsNames(t *testing.T) {
	p := newProject(t, map[string]string{"mine.csv": "a,b\n", "rows.csv": "table\n\"x,row\n=1,é\"\n\"y,x\n2,3\n4,5\"\n\"x\n6,7\"\n", "p.yaml": `
agents: {default: {template: {t.csv: "{{.inputs.table}}"}}}
stages: [{id: write, role: Writer, outputs: [t.csv], gates: [file: {path: t.csv}]}]
`})
	for file, want := range map[string]string{"mine.csv": "other than a gathered", "./rows.csv": "uses that file", "all.xlsx": "end in .csv"} {
		contains(t, p.run(2, batchOf("--gather", "t.csv="+file)...).err(), want)
	}
	equal(t, p.read("mine.csv"), "a,b\n")
	p.run(0, batchOf()...)
	contains(t, p.run(0, batchOf("--gather", "t.csv=new/all.csv")...).err(), "leaves out 1 completed row")
	contains(t, p.run(2, batchOf("--gather", "typo.csv=new/all.csv")...).err(), "no completed row has a CSV at typo.csv")
	results := p.results("out.jsonl")
	equal(t, p.read("new/all.csv"), fmt.Sprintf("\ufeffrow,loop_id,x,outputs.row,y\n1,%s,'=1,é,\n2,%[2]s,3,,2\n2,%[2]s,5,,4\n", results[0].LoopID, results[1].LoopID))
}
