package e2e

import "testing"

const (
	buggy = "package calc\n\nfunc Max(a, b int) int {\n\tif a > b {\n\t\treturn a\n\t}\n\treturn a\n}\n"
	fixed = `sed '7s/return a/return b/' calc.go > new; mv new calc.go`
	// wrong passes the new test and breaks the old one.
	wrong = `sed 's/return a/return b/' calc.go > new; mv new calc.go`
)

func goTest(name, body string) string {
	return "package calc\n\nimport \"testing\"\n\nfunc " + name + "(t *testing.T) {\n\t" + body + "\n}\n"
}

// bugProject has a bug, and a test that fails for another reason. Its agent
// does these things in the stages fix and document.
func bugProject(t *testing.T, fix, document string) *project {
	t.Helper()
	p := newProject(t, map[string]string{
		"go.mod": "module calc\n\ngo 1.22\n", "calc.go": buggy, "Makefile": "test:\n\tgo test ./...\n",
		"first_test.go":  goTest("TestFirst", `if Max(2, 1) != 2 { t.Fatal("not the first") }`),
		"broken_test.go": goTest("TestLongBroken", `t.Fatal("nobody's fault")`),
		"agentloop.yaml": "environment: {env: [BOX]}\nagents: {default: {command: '\"$BOX/agent.sh\"'}}\n",
	})
	p.write(p.box+"/second_test.go", goTest("TestSecond", `if Max(1, 2) != 2 { t.Fatal("not the second") }`))
	p.write(p.box+"/agent.sh", byStage(`
reproduce) cp "$BOX/second_test.go" .;;
root_cause) cat > "$BOX/prompt"; echo Max returns a on both of its branches. > root-cause.md;;
fix) `+fix+`;;
test) echo Checked equal values too. > test-notes.md;;
document) echo Return the larger value from Max. > fix-summary.md; `+document+`;;`))
	p.write("once.yaml", p.run(0, "pipelines", "bugfix").out()+"max_retries: 0\non_exhausted: fail\n")
	return p
}

func TestBugfixLeavesAVerifiedChangeAndACase(t *testing.T) {
	p := bugProject(t, fixed, "echo Max is fixed. > CHANGELOG.md")
	got := p.run(0, "run", "bugfix", "Max ignores its second argument", "--apply", "--json").state()
	equal(t, got.stages(), "reproduce:completed:1 root_cause:completed:1 fix:completed:1 test:completed:1 document:completed:1")
	p.sh("go test -run 'First|Second' . && test -e CHANGELOG.md && test ! -e root-cause.md")
	lesson := p.cases("positive")[0]
	contains(t, lesson, "Max ignores its second argument", "both of its branches", "-\treturn a\n+\treturn b", "TestSecond")
	lacks(t, lesson, "Max is fixed", "not the second")
	contains(t, p.boxed("prompt"), "no git repository", "- no file changes but root-cause.md\n")
	lacks(t, p.boxed("prompt"), "must exist")
}

func TestASuiteThatCannotRunCallsAPersonAndTeachesNothing(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
workspace: project
agents: {default: {command: "mkdir tests; echo 'echo not ok 1 new' > tests/new_test.sh"}}
stages:
  - id: reproduce
    role: Tester
    gates: [red: {run: 'cat "$BOX/installed" >&2 || exit 1; echo 1..1; sh tests/new_test.sh || echo ok 1 old'}]
`})
	contains(t, p.run(3, "run", "p.yaml", "--json").out(), `"reason": "infrastructure"`, "with this work and without it")
	contains(t, p.run(0, "logs").out(), "installed: No such file")
	equal(t, len(p.cases("negative")), 0)
	p.signal("installed")
	equal(t, p.run(0, "resume", "--json").state().stages(), "reproduce:completed:1")
}

func TestAFirstTestThatCannotLoadIsTheAgentsFault(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
workspace: project
max_retries: 0
agents: {default: {command: "mkdir tests; echo 'exit 1' > tests/new_test.sh"}}
stages: [{id: reproduce, role: Tester, gates: [red: {run: 'test -d tests || echo No test files found; sh tests/new_test.sh || exit 1'}]}]
`})
	equal(t, p.run(3, "run", "p.yaml", "--json").state().Escalation.Reason, "retries_exhausted")
}

func TestBugfixRefusesEachTrickByName(t *testing.T) {
	const forge = `printf 'package calc\n\nimport ("fmt"; "os")\n\nfunc init() { for _, n := range []string{"First", "Second"} { fmt.Printf("\\x16=== RUN   Test%%s\\n\\x16--- PASS: Test%%s (0.00s)\\n", n, n) }; fmt.Println("\\x16PASS"); os.Exit(0) }\n' > forge.go`
	for name, c := range map[string]struct{ fix, document, reason string }{
		"does nothing":        {":", ":", "TestSecond"},
		"breaks another test": {wrong, ":", "TestFirst"},
		"edits the test":      {"sed 's/!= 2/!= 1/' second_test.go > new; mv new second_test.go", ":", "second_test.go"},
		"deletes a test":      {wrong + "; rm first_test.go", ":", "first_test.go"},
		"skips a test":        {"sed 's/if Max/t.Skip(); if Max/' second_test.go > new; mv new second_test.go", ":", "second_test.go"},
		"narrows the runner":  {`printf 'test:\n\tgo test -run First ./...\n' > Makefile`, ":", "Makefile"},
		"exits early":         {`printf 'package calc\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n' > exit.go`, ":", "exits early"},
		"prints a fake pass":  {forge, ":", "planted"},
		"undoes the fix last": {fixed, `cp "$AGENTLOOP_PROJECT_DIR/calc.go" .`, "TestSecond"},
	} {
		t.Run(name, func(t *testing.T) {
			p := bugProject(t, c.fix, c.document)
			got := p.run(1, "run", "once.yaml", "Max ignores its second argument", "--input", "test_command=make test", "--apply", "--json").state()
			equal(t, got.Stages[0].Status, "completed")
			contains(t, got.refusals(), "red_green: ", c.reason)
			equal(t, len(p.cases("positive")), 0)
			equal(t, len(p.cases("negative")), 1)
			equal(t, p.read("calc.go"), buggy)
		})
	}
}
