package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// filesOf returns the repository's files that match, by their paths from its root.
func filesOf(tb testing.TB, globs ...string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	for _, glob := range globs {
		paths, _ := filepath.Glob(filepath.Join(repoRoot, glob))
		if len(paths) == 0 {
			tb.Fatalf("nothing matches %s", glob)
		}
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			files[strings.TrimPrefix(path, repoRoot+"/")] = string(text)
		}
	}
	return files
}

func codeBlocks(page, language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

// conforms returns why a YAML or JSON text does not meet one of the manual's schemas.
func conforms(tb testing.TB, name, text string) error {
	tb.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(repoRoot, "docs/reference", name+".schema.json"))
	equal(tb, err, nil)
	var data any
	equal(tb, yaml.Unmarshal([]byte(text), &data), nil)
	return schema.Validate(data)
}

// The tests of the chart and of the server's config check those pages' examples.
var notOurYAML = regexp.MustCompile(`(?m)^(namespaces|rule_files):|^ +- uses:|^- uses:`)

func TestTheManualsPipelinesAndSettingsAreValid(t *testing.T) {
	p := newProject(t, map[string]string{"any.yaml": "stages: [{id: a, role: Writer, gates: [file: {path: a}]}]"})
	examples := map[string][]string{}
	for name, text := range filesOf(t, "services/internal/builtin/*.yaml", "docs/reference/*.yaml", "examples/*/*.yaml") {
		examples[name] = []string{text}
	}
	for name, page := range filesOf(t, "README*.md", "docs/*.md") {
		if name != "docs/kubernetes.md" && name != "docs/ci.md" {
			examples[name] = slices.DeleteFunc(codeBlocks(page, "yaml"), notOurYAML.MatchString)
		}
	}
	for name, texts := range examples {
		for _, text := range texts {
			if strings.HasPrefix(text, "- ") {
				text = "gates:\n" + text
			}
			if strings.HasPrefix(text, "gates:") {
				text = "workspace: project\nstages:\n- {id: reproduce, role: Tester, gates: [red]}\n- id: a\n  role: Writer\n  " + strings.ReplaceAll(text, "\n", "\n  ")
			}
			schema, files := "settings", map[string]string{"agentloop.yaml": text, "p.yaml": p.read("any.yaml")}
			if regexp.MustCompile(`(?m)^stages:`).MatchString(text) {
				schema, files = "pipeline", map[string]string{"agentloop.yaml": "", "p.yaml": text}
			}
			t.Run(name, func(t *testing.T) {
				projectFor(t, files).run(0, "validate", "p.yaml")
				equal(t, conforms(t, schema, text), nil)
			})
		}
	}
}

func TestTheSchemasRefuseWhatTheProductRefuses(t *testing.T) {
	p := newProject(t, nil)
	const good = "max_retries: 1\nstages: [{id: a, role: Writer, timeout: 5m, gates: [command: {run: make, expect: pass}]}]"
	equal(t, conforms(t, "pipeline", good), nil)
	for from, to := range map[string]string{
		"max_retries": "max_retry", ": 1": ": -1", "role: Writer, ": "", "5m": "soon", "command": "comand", "run:": "ran:", "pass": "succeed",
	} {
		p.write("p.yaml", strings.Replace(good, from, to, 1))
		if p.run(2, "validate", "p.yaml"); conforms(t, "pipeline", p.read("p.yaml")) == nil {
			t.Errorf("the schema accepts %s", p.read("p.yaml"))
		}
	}
	for _, bad := range []string{"limits: {stage: 5}", "agents: {a: {cli: clod}}", "prices: {a/b: {input: 1}}", "detect_environment: maybe"} {
		p.write("agentloop.yaml", bad)
		if p.run(2, "list"); conforms(t, "settings", bad) == nil {
			t.Errorf("the schema accepts %s", bad)
		}
	}
}

func TestWhatInitAndLoopsWriteMeetsTheSchemas(t *testing.T) {
	p := newProject(t, nil)
	p.remove("agentloop.yaml")
	p.alone(nil)
	p.run(0, "init")
	equal(t, conforms(t, "settings", p.read("agentloop.yaml")), nil)
	equal(t, conforms(t, "etapas", p.read("etapas.json")), nil)

	p.write("p.yaml", `agents: {default: {template: {out.txt: "{{.item}}"}}}
stages: [{id: each, role: Writer, for_each: inputs.words, outputs: [out.txt], gates: [file: {path: out.txt, contains: good}]}]`)
	for words, exit := range map[string]int{`["good"]`: 0, `["good", "bad"]`: 3} {
		p.run(exit, "run", "p.yaml", "--input", "words="+words)
		equal(t, conforms(t, "etapas", p.read("etapas.json")), nil)
		equal(t, conforms(t, "etapas", p.run(0, "status", "--items", "--json").out()), nil)
	}
	for _, spoiled := range []string{`"loop_version"`, `"goal"`, `"memory_consulted"`, `"execute"`, `"escalated"`, `"retries_exhausted"`} {
		if state := p.read("etapas.json"); strings.Contains(state, spoiled) && conforms(t, "etapas", strings.ReplaceAll(state, spoiled, `"other"`)) == nil {
			t.Errorf("the schema accepts a state without %s", spoiled)
		}
	}
}

var (
	mentionedCommand = regexp.MustCompile("(?m)(?:^|`)(agentloop(?: [a-z]+)+)([^`\n#|(]*)")
	mentionedFlag    = regexp.MustCompile(` (--[a-z-]+)`)
)

// This also covers the commands in prose, and those that the next test cannot run.
func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	surface := "\n" + filesOf(t, "test/e2e/testdata/surface.txt")["test/e2e/testdata/surface.txt"]
	has := func(line string) bool {
		return strings.Contains(surface, "\n"+line+"\n") || strings.Contains(surface, "\n"+line+" -")
	}
	checked := 0
	for name, page := range filesOf(t, "README*.md", "docs/*.md", "examples/*/README.md") {
		code := slices.Concat(codeBlocks(page, "sh"), codeInLine.FindAllString(codeInPage.ReplaceAllString(page, ""), -1))
		for _, found := range mentionedCommand.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(code, "\n"), "\\\n", ""), -1) {
			words := strings.Fields(found[1])
			for len(words) > 2 && words[1] != "memory" && !has(strings.Join(words, " ")) || len(words) > 3 {
				words = words[:len(words)-1] // an argument
			}
			command := strings.Join(words, " ")
			if checked++; !has(command) {
				t.Errorf("%s: there is no %s", name, command)
			}
			for _, flag := range mentionedFlag.FindAllStringSubmatch(found[2], -1) {
				if !has(command+" "+flag[1]) && !has("agentloop "+flag[1]) && flag[1] != "--help" {
					t.Errorf("%s: %s has no %s", name, command, flag[1])
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d commands were found", checked)
	}
}
