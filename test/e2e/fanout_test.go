package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

type fanState struct {
	Stages []struct {
		Items struct {
			Total, Completed, Failed int
			List                     []struct {
				Item     any
				Status   string
				Attempts int
			}
		}
	}
}

func itemsOf(r *process, stage int) string {
	r.Helper()
	items := decode[fanState](r, r.out()).Stages[stage].Items
	return fmt.Sprintf("%d/%d/%d", items.Total, items.Completed, items.Failed)
}

// perItem is an agent that notes each run, and has the item's index in $I and a plain item in $ITEM.
func perItem(branches string) string {
	return `#!/bin/sh
I=$(sed -n 's/^  "index": \([0-9]*\),/\1/p' "$AGENTLOOP_TASK")
ITEM=$(sed -n 's/^  "item": "\(.*\)",/\1/p' "$AGENTLOOP_TASK")
echo "$AGENTLOOP_STAGE$I" >> "$BOX/runs$AGENTLOOP_CYCLE"
case $AGENTLOOP_STAGE in
` + branches + "\nesac\n"
}

func (p *project) runsIn(cycle int) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(p.boxed(fmt.Sprint("runs", cycle)))), " ")
}

func numbers(n int) string {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	list, _ := json.Marshal(items)
	return string(list)
}

func TestAFanOutGatesEachItemAndRetriesOnlyTheFailed(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: list, role: Lister, outputs: [leads.json], gates: [file: {path: leads.json}]}
  - id: write
    role: Writer
    for_each: leads.json
    prompt: "Greet {{.item.name}}, number {{.index}}."
    outputs: [mail.txt]
    notes: [why.txt]
    gates:
      - file: {path: mail.txt, contains: "Greet {{.item.name}}"}
      - command: {run: 'grep -q "\"name\"" "$AGENTLOOP_TASK"'}
  - {id: join, role: Joiner, outputs: [all.txt], gates: [file: {path: all.txt}]}
`, "agent.sh": perItem(`
list) printf '\357\273\277[{"name": "a.*"},\r\n {"name": "山田"}, {"name": "{{.goal}}"}]\r\n' > leads.json;;
write) cat > "$BOX/prompt$I"; echo because > why.txt
  if [ "$I$AGENTLOOP_CYCLE" = 11 ]; then echo hello; else grep '^Greet' "$BOX/prompt$I"; fi > mail.txt;;
join) cat write/*/mail.txt write/2/why.txt > all.txt;;`)})
	run := p.run(0, "run", "p.yaml", "--json", "--apply")
	equal(t, itemsOf(run, 1), "3/3/0")
	equal(t, p.runsIn(1)+"; "+p.runsIn(2), "list write0 write1 write2; join write1")
	equal(t, p.read("all.txt"), "Greet a.*, number 0.\nGreet 山田, number 1.\nGreet {{.goal}}, number 2.\nbecause\n")
	equal(t, p.read("write/1/mail.txt")+p.read("write/1/why.txt"), "Greet 山田, number 1.\n")
	contains(t, p.boxed("prompt1"), "was refused", "+hello", "empty, contains `Greet 山田`", "negative-cases/CASE-001")
	lacks(t, p.boxed("prompt1"), "a.*")
	equal(t, len(p.cases("negative")), 1)

	listed := decode[fanState](t, p.run(0, "status", "--items", "--json").out()).Stages[1].Items.List
	equal(t, fmt.Sprint(listed), "[{map[name:a.*] completed 1} {map[name:山田] completed 2} {map[name:{{.goal}}] completed 1}]")
	contains(t, p.run(0, "diff", "--stage", "write[1]").out(), "+Greet 山田")
	contains(t, p.run(0, "recheck").out(), "write: for_each passed")
}

const overInput = `
max_retries: 1
agents: {default: {command: ./agent.sh}}
stages:
  - {id: each, role: Doer, for_each: inputs.items, outputs: [out.txt], gates: [file: {path: out.txt, contains: good}], %s}
`

func TestToleratedFailuresAreLeftOutOfTheFanIn(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml":   fmt.Sprintf(overInput, "tolerate_failures: 25%"),
		"agent.sh": perItem(`each) echo "$ITEM" > out.txt;;`),
	})
	run := p.run(0, "run", "p.yaml", "--json", "--input", `items=["good", "bad", "good", "good"]`)
	equal(t, itemsOf(run, 0)+" "+p.runsIn(2), "4/3/1 ")
	equal(t, p.run(0, "artifacts").out(), "each/0/out.txt\neach/2/out.txt\neach/3/out.txt\n")

	run = p.run(3, "run", "p.yaml", "--input", `items=["good", "bad", "worse", "good"]`)
	contains(t, run.out(), "2 of 4 items failed, where 1 may", "item 2, file:", "--items")
	equal(t, p.runsIn(2), "each1 each2")
	equal(t, len(p.cases("negative")), 1)
}

func TestABlockedItemStopsNoOther(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml": fmt.Sprintf(overInput, "max_parallel: 1"),
		"agent.sh": perItem(`each) mkdir "$BOX/alone" || exit 1; rmdir "$BOX/alone"
  if [ "$I$AGENTLOOP_CYCLE" = 01 ]; then echo '{"blocked": "no access"}' > .agentloop/result.json; else cat "$ITEM" > out.txt; fi;;`),
		"docs/a b.txt": "good a", "docs/sub/日本.txt": "good b", "docs/z.txt": "good c",
	})
	run := p.run(3, "run", "p.yaml", "--json", "--input", "items=@docs")
	equal(t, itemsOf(run, 0), "3/2/1")
	contains(t, run.out(), `"reason": "blocked"`, "each[0]: no access")
	equal(t, len(p.cases("negative")), 0)
	p.run(0, "resume", "--apply")
	equal(t, p.runsIn(2)+" "+p.read("each/0/out.txt")+p.read("each/1/out.txt"), "each0 good agood b")
}

func TestAListThatIsOfNoUseIsNamed(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": fmt.Sprintf(overInput, `prompt: "{{.item.name}}"`), "agent.sh": perItem("")})
	p.env = append(p.env, "AGENTLOOP_LIMITS_ITEMS=2")
	for list, want := range map[string]string{
		"other=x":                    `p.yaml:5:38: the input "items" is missing`,
		"items=a,b":                  "is no JSON array",
		"items=[1,\n2,]":             "not valid JSON at line 2",
		"items=[1,2,3]":              "over the limit of 2",
		`items=["a"]`:                "item 0 does not fit stage each: a template asks the item for a field",
		`items=[{"name":1},{"n":2}]`: `item 1 does not fit stage each: the item has no "name"`,
	} {
		contains(t, p.run(2, "run", "p.yaml", "--input", list).err(), want)
	}
	equal(t, p.runsIn(1), "")
	equal(t, itemsOf(p.run(0, "run", "p.yaml", "--json", "--input", "items=[]"), 0), "0/0/0")
}

func TestABadListSendsItsMakerBack(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: list, role: Lister, outputs: [l.json], gates: [file: {path: l.json}]}
  - {id: each, role: Doer, for_each: l.json, outputs: [l.json], gates: [file: {path: l.json}]}
`, "agent.sh": perItem(`list) cat > "$BOX/prompt"; if [ "$AGENTLOOP_CYCLE" = 1 ]; then echo '{}'; else echo '[1]'; fi > l.json;;`)})
	p.run(0, "run", "p.yaml", "--apply")
	contains(t, p.boxed("prompt"), "l.json is no JSON array")
	equal(t, p.runsIn(2)+" "+p.read("each/0/l.json"), "each0 list [1]\n")
}

const migration = `
workspace: project
agents: {default: {command: ./agent.sh}}
stages:
  - {id: list, role: Surveyor, notes: [files.json], gates: [file: {path: files.json}]}
  - id: migrate
    role: Migrator
    for_each: files.json
    only: ["{{.item}}", CHANGES]
    gates: [file: {path: "{{.item}}", contains: new}]
  - {id: suite, role: Tester, on_fail: migrate, gates: [command: {run: '! grep -rn broken src'}]}
`

func TestItemsMergeIntoOneChangeAndARewindRedoesThoseNamed(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml": migration, "src/a.txt": "old", "src/data.txt": "old", "src/[id].txt": "old", "CHANGES": "0\n\n\n\n1\n\n\n\n2\n",
		"agent.sh": perItem(`
list) echo '["src/a.txt", "./src/data.txt", "src/[id].txt"]' > files.json;;
migrate) cat > "$BOX/prompt$I"; echo new > "$ITEM"; sed "s/^$I/done/" CHANGES > c; mv c CHANGES
  case $I$AGENTLOOP_CYCLE in 21) echo new > src/a.txt;; 11) echo broken >> "$ITEM";; esac;;`),
	})
	p.run(0, "run", "p.yaml", "--apply")
	equal(t, p.runsIn(2)+"; "+p.runsIn(3), "migrate2 suite; migrate1 suite")
	contains(t, p.boxed("prompt2"), "src/a.txt was changed, but it is not among the only files")
	contains(t, p.boxed("prompt1"), "The later stage suite failed", "src/data.txt:2:broken", "+broken")
	equal(t, p.sh("cat src/* CHANGES; ls"), "new\nnew\nnew\ndone\n\n\n\ndone\n\n\n\ndone\nCHANGES\nagent.sh\nagentloop.yaml\netapas.json\np.yaml\nsrc\n")
}

func TestItemsThatConflictAreDoneAgain(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml": migration, "src/a.txt": "old", "src/b.txt": "old", "src/c.txt": "old", "CHANGES": "none\n",
		"agent.sh": perItem(`
list) echo '["src/a.txt", "src/b.txt", "src/c.txt"]' > files.json;;
migrate) cat > "$BOX/prompt$I"; echo new > "$ITEM"; case $I$AGENTLOOP_CYCLE in 01|21) echo "$I" > CHANGES;; esac;;`),
	})
	p.run(0, "run", "p.yaml")
	equal(t, p.runsIn(2), "migrate0 migrate2 suite")
	contains(t, p.boxed("prompt2"), `migrate[0] and migrate[2] made conflicting changes to "CHANGES"`)
}

func TestAPrivateListEntersNoCase(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
inputs: {leads: {private: true}}
agents: {default: {template: {out.txt: "Dear {{.item.name}} {{.item.phone}} {{.index}}"}}}
stages:
  - {id: each, role: Doer, for_each: inputs.leads, tolerate_failures: 1, outputs: [out.txt], gates: [file: {path: out.txt, matches: "{{.item.name}} \\d+ 0"}]}
`})
	p.run(0, "run", "p.yaml", "--input", `leads=[{"name": "Umbra Ltd", "phone": 5550100}, {"name": "Penumbra KK", "phone": 5550199}]`)
	cases := append(p.cases("positive"), p.cases("negative")...)
	equal(t, len(cases), 2)
	lacks(t, strings.Join(cases, ""), "Umbra", "Penumbra", "55501")
}

func TestAKilledFanOutPaysForNoPassedItemTwice(t *testing.T) {
	p := newProject(t, map[string]string{
		"p.yaml":   fmt.Sprintf(overInput, "max_parallel: 1"),
		"agent.sh": perItem(`each) if [ "$I" = 2 ]; then echo x > "$BOX/third"; ` + waitFor("go") + `; fi; echo good > out.txt;;`),
	})
	run := p.start("run", "p.yaml", "--input", "items="+numbers(4))
	p.awaitBoxed("third")
	run.kill(9).exits(-1)
	p.await("the agent to die", func() bool { return p.tasks() == 0 })
	p.signal("go")
	equal(t, itemsOf(p.run(0, "resume", "--json"), 0), "4/4/0")
	equal(t, p.runsIn(1), "each0 each1 each2 each2 each3")
}

// Hand-offs past gRPC's usual 4 MiB must not show up as a time-out.
func TestAHugeHandOffAndAWideFanInArriveIntact(t *testing.T) {
	padding := strings.Repeat("x", 2500)
	p := newProject(t, map[string]string{"items.json": numbers(2000), "p.yaml": `
agents: {default: {command: ./agent.sh}, fill: {template: {out.txt: "{{.item}} ` + padding + `\n"}}}
stages:
  - {id: each, role: Filler, agent: fill, for_each: inputs.items, outputs: [out.txt], gates: [file: {path: out.txt, contains: "{{.index}} x"}]}
  - {id: big, role: Maker, needs: [], outputs: [big.bin], gates: [command: {run: test -s big.bin}]}
  - {id: join, role: Joiner, needs: [each, big], outputs: [sums.txt], gates: [file: {path: sums.txt}]}
`, "agent.sh": perItem(`
big) head -c 104857600 /dev/urandom > big.bin; cksum < big.bin > "$BOX/big";;
join) (cksum < big.bin; seq 0 1999 | sed 's|.*|each/&/out.txt|' | xargs cat | cksum) > sums.txt;;`)})
	run := p.run(0, "run", "p.yaml", "--json", "--input", "items=@items.json")
	equal(t, itemsOf(run, 0), "2000/2000/0")
	if size := len(p.read("etapas.json")); size > 4<<10 {
		t.Fatalf("etapas.json has %d bytes", size)
	}
	p.run(0, "artifacts", "--out", "out")
	equal(t, p.read("out/sums.txt"), p.boxed("big")+p.sh(`seq 0 1999 | sed 's/$/ `+padding+`/' | cksum`))
	equal(t, strings.TrimSpace(p.sh("ls out/each | wc -l")), "2000")
}
