package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// byStage is an agent that runs the branch for its stage.
func byStage(branches string) string {
	return "#!/bin/sh\nset -e\necho \"$AGENTLOOP_STAGE\" >> \"$BOX/runs\"\ncase $AGENTLOOP_STAGE in\n" + branches + "\nesac\n"
}

const diamond = `
workspace: project
agents: {default: {command: ./agent.sh}}
stages:
  - {id: left, role: Left Editor, needs: [], gates: [file: {path: poem.txt}]}
  - {id: right, role: Right Editor, needs: [], gates: [file: {path: poem.txt}]}
  - {id: join, role: Joiner, needs: [left, right], gates: [file: {path: poem.txt, contains: [LEFT, RIGHT]}]}
`

func edit(script string) string {
	return "sed '" + script + "' poem.txt > new; mv new poem.txt"
}

func TestIndependentStagesOverlapAndMerge(t *testing.T) {
	// Each waits for the other to start, so they finish only if they overlap.
	p := newProject(t, map[string]string{"p.yaml": diamond, "poem.txt": "one\n2\n3\n4\n5\nsix\n", "agent.sh": byStage(
		`left) touch "$BOX/left"; ` + waitFor("right") + "; " + edit("s/one/LEFT/") + ";;\n" +
			`right) touch "$BOX/right"; ` + waitFor("left") + "; " + edit("s/six/RIGHT/") + ";;")})
	p.run(0, "run", "p.yaml", "--apply")
	equal(t, p.read("poem.txt"), "LEFT\n2\n3\n4\n5\nRIGHT\n")
}

func TestAConflictRewindsTheStageThatCausedIt(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": diamond, "poem.txt": "one\n2\n3\n4\n5\nsix\n", "agent.sh": byStage(
		"left) " + edit("s/one/LEFT/") + ";;\n" +
			`right) cat > "$BOX/prompt"; if [ "$AGENTLOOP_CYCLE" = 1 ]; then ` + edit("s/one/RIGHT/") + "; else " + edit("s/six/RIGHT/") + "; fi;;")})
	got := p.run(0, "run", "p.yaml", "--apply", "--json").state()
	equal(t, got.stages(), "left:completed:1 right:completed:2 join:completed:2")
	contains(t, p.boxed("prompt"), "poem.txt", "What stage left does", "+LEFT")
	equal(t, p.read("poem.txt"), "LEFT\n2\n3\n4\n5\nRIGHT\n")
}

func TestOnFailRewindsAndOtherStagesAreKept(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: brief, role: Briefer, outputs: [brief.txt], gates: [file: {path: brief.txt}]}
  - {id: draft, role: Drafter, outputs: [draft.txt], gates: [file: {path: draft.txt}]}
  - {id: review, role: Reviewer, on_fail: draft, gates: [file: {path: draft.txt, contains: cycle 2}]}
  - {id: aside, role: Illustrator, needs: [], outputs: [aside.txt], gates: [file: {path: aside.txt}]}
`, "agent.sh": byStage(`
draft) cp "$AGENTLOOP_TASK" "$BOX/task"; echo "cycle $AGENTLOOP_CYCLE" > draft.txt; echo x > scratch.txt;;
review) ls > "$BOX/seen";;
*) echo x > "$AGENTLOOP_STAGE.txt";;`)})
	got := p.run(0, "run", "p.yaml", "--json").state()
	equal(t, got.stages(), "brief:completed:1 draft:completed:2 review:completed:2 aside:completed:1")
	contains(t, decode[task](t, p.boxed("task")).Feedback, "later stage review failed", "cycle 2")
	equal(t, p.boxed("seen"), "brief.txt\ndraft.txt\n")
	equal(t, strings.Join(got.Artifacts, " "), "aside.txt brief.txt draft.txt")
}

func TestProtectedFilesAreRefusedByName(t *testing.T) {
	for change, finding := range map[string]string{
		"echo x > docs/guide.md":                          `docs/guide.md was changed, but it is protected by "docs/**"`,
		"rm docs/guide.md":                                "docs/guide.md was deleted",
		"mkdir deep; echo x > deep/a.lock":                `protected by "*.lock"`,
		"echo x > elsewhere.txt":                          "elsewhere.txt was created, but it is not among the only files",
		"echo x >> agentloop.yaml":                        "always protected",
		"echo {} > etapas.json":                           "always protected",
		"mkdir .loop-memory; echo x > .loop-memory/my.md": "always protected",
	} {
		t.Run(change, func(t *testing.T) {
			files := oneStage("echo good > out.txt; "+change, "workspace: project\nmax_retries: 0", "protect: [docs/**, '*.lock']\n    only: [docs, deep/**, '*.yaml']")
			files["docs/guide.md"], files[".gitignore"] = "guide\n", ".loop-memory/\netapas.json\n"
			p := newProject(t, files)
			contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "protect: ", finding)
		})
	}
}

func TestGatesSeeOnlyWhatWasHandedOn(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "ignored\n", "kept.txt": "as in the snapshot", "in.txt": "as submitted", "p.yaml": `
workspace: project
agents: {default: {command: 'echo x > ignored; echo forged > .agentloop/inputs/data; echo x > new.txt'}}
stages:
  - id: a
    role: Doer
    outputs: [kept.txt]
    gates:
      - command: {run: test -e ignored, expect: fail}
      - command: {run: 'test -e new.txt && grep submitted .agentloop/inputs/data && grep Doer "$AGENTLOOP_TASK"'}
      - file: {path: kept.txt, contains: snapshot}
      - file: {path: "{{.inputs.data}}", contains: submitted}
`})
	equal(t, len(p.run(0, "run", "p.yaml", "--input", "data=@in.txt", "--json").state().Stages[0].Evidence), 4)
}

func TestApplyWritesTheVerifiedTreeButNoNotesOrNewerEdits(t *testing.T) {
	p := newProject(t, map[string]string{"edited.txt": "committed\n", "gone.txt": "x\n", "p.yaml": `
workspace: project
agents: {default: {command: 'echo more >> edited.txt; rm gone.txt; echo : > new.sh; chmod +x new.sh; echo the cache was stale > why.md'}}
stages:
  - {id: a, role: Doer, notes: [why.md], harvest: {root_cause: why.md}, gates: [file: {path: edited.txt, contains: uncommitted}]}
`})
	p.sh("git init -q . && git add -A && git commit -qm start && echo uncommitted >> edited.txt")
	contains(t, p.run(0, "run", "p.yaml", "stale totals").out(), "+more", "wrote positive-cases/CASE-001-stale-totals.md", "agentloop apply")
	contains(t, p.cases("positive")[0], "Root cause:** the cache was stale", "```diff", "+more")
	lacks(t, p.run(0, "diff").out(), "why.md")
	p.sh("agentloop diff | git apply --check")
	equal(t, p.run(0, "artifacts", "--out", p.box).out(), "edited.txt\nnew.sh\nwhy.md\n")
	equal(t, p.boxed("why.md"), "the cache was stale\n")

	p.write("edited.txt", "newer\n")
	contains(t, p.run(1, "apply").err(), "edited.txt")
	equal(t, p.read("edited.txt")+p.read("gone.txt")+p.read("new.sh"), "newer\nx\n")

	p.write("edited.txt", "committed\nuncommitted\n")
	p.run(0, "apply")
	p.run(0, "apply")
	equal(t, p.sh("./new.sh; cat edited.txt; ls *.txt; test ! -e why.md"), "committed\nuncommitted\nmore\nedited.txt\n")
}

func TestEnvironment(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "deps\nbig\n.cache\n", "big/data": "lent", "go.sum": "v1", "p.yaml": `
workspace: project
environment:
  setup: 'echo x >> "$BOX/setups"; mkdir -p deps; cp go.sum deps/version'
  share: [big]
  cache: [.cache]
  env: [FOR_ALL]
agents:
  default:
    command: 'env > "$BOX/agent"; mkdir -p .cache; echo x >> .cache/agent; cp .cache/agent "$BOX/cache"; cat big/data deps/version > out.txt; echo spoilt > big/data || :'
    env: [FOR_AGENT]
stages:
  - {id: a, role: Doer, gates: [command: {run: 'env > "$BOX/gate"; test ! -e .cache/agent && grep lent big/data && cmp go.sum deps/version'}]}
`})
	p.env = append(p.env, "FOR_ALL=1", "FOR_AGENT=1", "SECRET_KEY=1")
	p.run(0, "run", "p.yaml")
	p.run(0, "run", "p.yaml")
	equal(t, p.boxed("setups"), "x\nx\n") // once for agents and once for gates
	equal(t, p.boxed("cache"), "x\nx\n")
	equal(t, p.read("big/data"), "lent")
	contains(t, p.boxed("agent"), "FOR_ALL=", "FOR_AGENT=")
	contains(t, p.boxed("gate"), "FOR_ALL=")
	lacks(t, p.boxed("agent"), "SECRET_KEY")
	lacks(t, p.boxed("gate"), "SECRET_KEY", "FOR_AGENT")

	p.write("go.sum", "v2")
	p.run(0, "run", "p.yaml", "--apply")
	equal(t, p.read("out.txt"), "lentv2")
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "$(touch \"$BOX/run\") `id` {{.goal}} *.>[a-\n日本語\x1b[2J"
	const id = "a.b *> 鍵/../x"
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {template: {out.txt: "{{.goal}}|{{.inputs.v}}"}}}
stages: [{id: a, role: Doer, outputs: [out.txt], gates: [file: {path: out.txt, matches: "^{{.goal}}"}]}]
`})
	shown := p.run(0, "run", "p.yaml", text, "--input", "v=@@a=b,c", "--id", id, "--apply")
	lacks(t, shown.out()+shown.err(), "\x1b")
	equal(t, p.read("out.txt"), text+"|@a=b,c")
	equal(t, p.status(id).Goal, text)
	equal(t, decode[[]state](t, p.run(0, "list", "--json").out())[0].LoopID, id)
	equal(t, p.sh(`ls "$BOX"`), "")
}

func TestAHundredMiBHandOffArrivesIntact(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {command: ./agent.sh}}
stages:
  - {id: make, role: Maker, outputs: [big.bin], gates: [command: {run: 'cksum < big.bin | cmp - "$BOX/made"'}]}
  - {id: use, role: User, outputs: [sum.txt], gates: [command: {run: 'cmp sum.txt "$BOX/made"'}]}
`, "agent.sh": byStage(`
make) head -c 104857600 /dev/urandom > big.bin; cksum < big.bin > "$BOX/made";;
use) cksum < big.bin > sum.txt;;`)})
	p.run(0, "run", "p.yaml")
	contains(t, p.boxed("made"), " 104857600")
	p.run(0, "artifacts", "--out", "got")
	equal(t, p.sh("cksum < got/big.bin"), p.boxed("made"))
}

func TestAWideFanInArrivesIntact(t *testing.T) {
	const width = 300
	var stages, ids []string
	for i := range width {
		ids = append(ids, fmt.Sprint("s", i))
		stages = append(stages, fmt.Sprintf("  - {id: s%d, role: Part Writer, agent: a%[1]d, needs: [], outputs: [%[1]d.txt], gates: [file: {path: %[1]d.txt}]}", i))
	}
	var agents strings.Builder
	for i := range width {
		fmt.Fprintf(&agents, "  a%d: {template: {%[1]d.txt: '{{.goal}}'}}\n", i)
	}
	text := "agents:\n  default: {command: 'cat *.txt | wc -c > size'}\n" + agents.String()
	text += "stages:\n" + strings.Join(stages, "\n") + "\n  - {id: all, role: Joiner, needs: [" + strings.Join(ids, ", ") + "], outputs: [size], gates: [file: {path: size}]}\n"
	p := newProject(t, map[string]string{"p.yaml": text})
	p.run(0, "run", "p.yaml", strings.Repeat("x", 4000), "--apply")
	equal(t, strings.TrimSpace(p.read("size")), fmt.Sprint(width*4000))
}
