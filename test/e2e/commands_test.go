package e2e

import (
	"strings"
	"testing"
)

func TestBadInputExitsTwoWithPlaceAndCause(t *testing.T) {
	const stage = "agents: {default: {command: 'true'}}\nstages:\n  - id: a\n"
	p := newProject(t, map[string]string{
		"no-gate.yaml":  stage + "    role: Doer\n",
		"typo.yaml":     stage + "    role: Doer\n    gates:\n      - file: {path: a, contain: b}\n",
		"syntax.yaml":   stage + "    role: [Doer\n",
		"input.yaml":    "inputs: {report: {required: true}}\n" + stage + "    role: Doer\n    gates: [file: {path: a}]\n",
		"prompt.yaml":   stage + "    role: Doer\n    prompt: '{{.inputs.tone}}'\n    gates: [file: {path: a}]\n",
		"no-agent.yaml": "stages: [{id: a, role: Doer, gates: [file: {path: a}]}]\n",
	})
	p.alone(nil)
	for command, want := range map[string][]string{
		"validate no-gate.yaml":                  {"no-gate.yaml:3:", "gate"},
		"validate typo.yaml":                     {"typo.yaml:6:", "contain", "contains"},
		"run syntax.yaml":                        {"syntax.yaml:"},
		"run input.yaml":                         {"report", "--input report="},
		"run input.yaml --input report=@nowhere": {"nowhere", "no such file"},
		"run input.yaml --input report":          {"NAME=VALUE"},
		"run prompt.yaml":                        {"prompt.yaml:5:", "--input tone="},
		"run no-agent.yaml":                      {"agentloop.yaml", "command"},
		"run missing.yaml":                       {"missing.yaml", "bugfix"},
		"run bugfix":                             {"needs a goal"},
		"run bugfix broken":                      {"--input test_command="},
		"run bugfix it is broken":                {"quotes"},
		"run":                                    {"usage: agentloop run PIPELINE"},
		"status":                                 {"no loop has run"},
		"status nope":                            {`"nope"`, "agentloop list"},
		"resume nope":                            {`"nope"`},
		"cancel nope":                            {`"nope"`},
		"list --status done":                     {"completed"},
		"list --bogus":                           {"--bogus", "--help"},
		"memory bogus":                           {"bogus"},
		"stats":                                  {"status"},
		"gate fiel x":                            {"fiel", "file"},
		"gate red_green":                         {"pipeline"},
		"-C nowhere list":                        {"nowhere"},
	} {
		refused := p.run(2, append(strings.Fields(command), "--json")...)
		contains(t, refused.err(), want...)
		equal(t, refused.out(), "")
	}
	lacks(t, p.sh("ls -A"), ".agentloop", "etapas.json", ".loop-memory")
}

func TestLimitsAreSettings(t *testing.T) {
	p := newProject(t, oneStage("echo good > out.txt; head -c 3000 /dev/zero >> out.txt; seq 10000", "max_retries: 0", ""))
	p.env = append(p.env, "AGENTLOOP_LIMITS_GOAL=10", "AGENTLOOP_LIMITS_ARTIFACT=2000", "AGENTLOOP_LIMITS_OUTPUT=1000")
	contains(t, p.run(2, "run", "p.yaml", "a goal that is too long").err(), "limits.goal")
	contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), "out.txt", "limit")
	log := p.run(0, "logs").out()
	contains(t, log, "\n1\n2\n", "\n9999\n10000\n")
	lacks(t, log, "\n5000\n")
}

func TestInitOverwritesNothing(t *testing.T) {
	p := newProject(t, map[string]string{"SKILL.md": "mine"})
	p.sh("rm agentloop.yaml; git init -q .")
	p.alone(nil)
	contains(t, p.run(0, "init").out(), "kept  SKILL.md", "wrote agentloop.yaml")
	equal(t, p.read("SKILL.md"), "mine")
	equal(t, decode[state](t, p.read("etapas.json")).LoopVersion, "2.0.0")
	contains(t, p.read("references/domain-examples.md"), "QA Reproducer Subagent")
	equal(t, p.sh("git status --porcelain -uall | cut -c4-"),
		".loop-memory/negative-cases/.gitkeep\n.loop-memory/positive-cases/.gitkeep\nSKILL.md\nagentloop.yaml\netapas.json\nreferences/domain-examples.md\n")
	lacks(t, p.run(0, "init").out(), "wrote")

	p.write("p.yaml", oneStage("echo good > out.txt", "", "")["p.yaml"])
	lacks(t, p.run(0, "run", "p.yaml").err(), "warning")
}

func TestAForeignStateFileIsBackedUp(t *testing.T) {
	files := oneStage("echo good > out.txt", "", "")
	files["etapas.json"] = `{"project": "kept by hand", "stages": []}`
	p := newProject(t, files)
	contains(t, p.run(0, "run", "p.yaml").err(), "did not write")
	p.run(0, "run", "p.yaml")
	equal(t, p.sh("cat .agentloop/*.backup.json"), files["etapas.json"])
}

func TestABuiltInPipelineCanBePrintedAndUsedAsAFile(t *testing.T) {
	p := newProject(t, nil)
	contains(t, p.run(0, "pipelines").out(), "bugfix")
	p.write("mine.yaml", p.run(0, "pipelines", "bugfix").out())
	contains(t, p.run(0, "validate", "mine.yaml").out(), "5 stages")
}

func TestOneGateAlone(t *testing.T) {
	p := newProject(t, map[string]string{"notes [{{x}}].md": "one two\nTODO three\n", "r.tap": "1..2\nok 1\nnot ok 2 adds\n"})
	p.run(0, "gate", "file", "notes [{{x}}].md", "--set", "min_words=3")
	refused := decode[verdict](t, p.run(1, "gate", "file", "notes [{{x}}].md", "--set", "not_contains=[TODO, TBD]", "--json").out())
	equal(t, refused.Gate == "file" && !refused.Passed && refused.Findings[0].Line == 2, true)
	p.run(1, "gate", "file", "missing.md")
	equal(t, decode[verdict](t, p.run(1, "-C", p.box, "gate", "test_report", p.dir+"/*.tap", "--json").out()).Details["failed"], any(1.0))
	p.run(0, "gate", "test_report", "--set", `run=printf '1..1\nok 1\n'`)
	p.run(0, "gate", "command", "--set", "run=test -e r.tap")
	p.run(1, "gate", "command", "--set", "run=no-such-program", "--set", "expect=fail")
}

func TestVersionAndCompletion(t *testing.T) {
	p := newProject(t, nil)
	equal(t, decode[map[string]string](t, p.run(0, "version", "--json").out())["version"] != "", true)
	contains(t, p.run(0, "completion", "bash").out(), "complete ")
	contains(t, p.run(0, "__complete", "run", "").out(), "bugfix")
}
