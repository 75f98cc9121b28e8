package pipeline

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// stages writes one valid stage a line, from line 2. Each text is an id and then more keys.
func stages(texts ...string) string {
	lines := []string{"stages:\n"}
	for _, text := range texts {
		if !strings.Contains(text, "gates:") {
			text += ", gates: [{file: {path: out.md}}]"
		}
		lines = append(lines, "- {role: r, id: "+text+"}\n")
	}
	return strings.Join(lines, "")
}

func mustParse(t *testing.T, source string) *Pipeline {
	t.Helper()
	p, err := Parse("p.yaml", []byte(source), Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func fullSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func wantMessage(t *testing.T, got proto.Message, wantJSON string) {
	t.Helper()
	want := got.ProtoReflect().New().Interface()
	if err := protojson.Unmarshal([]byte(wantJSON), want); err != nil {
		t.Fatal(err)
	}
	if !proto.Equal(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestParseReadsEveryKey(t *testing.T) {
	wantMessage(t, mustParse(t, fullSource(t)).Spec(), `{
		"name": "fix-totals", "description": "Mend a wrong total.", "domain": "engineering", "workspace": "WORKSPACE_PROJECT",
		"inputs": [{"name": "report", "required": true, "description": "what went wrong"}, {"name": "customer", "default": "", "private": true}],
		"maxRetries": 2, "failWhenExhausted": true, "budget": {"tokens": 500000, "costUsd": 2.5, "duration": "3600s"},
		"environment": {"setup": "go mod download", "share": ["testdata/large"], "cache": [".cache"], "env": ["DATABASE_URL"]},
		"agents": {
			"default": {"command": {"shell": "./agent.sh"}, "env": ["API_TOKEN"]},
			"scribe": {"template": {"files": {"notes/log.md": "{{.inputs.report}}"}}}},
		"stages": [{
			"id": "reproduce", "role": "QA Reproducer", "agent": "default", "timeout": "1800s",
			"prompt": "Write a failing test for: {{.goal}}\nThe café's report is {{.inputs.report}}\n",
			"gates": [{"kind": "command", "options": {"run": "go test ./...", "expect": "fail"}}]
		}, {
			"id": "修正", "role": "Fix Engineer", "agent": "scribe", "needs": ["reproduce"], "outputs": ["cart.go"], "notes": ["cause.md"],
			"harvest": {"root_cause": "cause.md"}, "protect": ["docs/**"], "only": ["*.go", "./{{.inputs.customer}}.md"],
			"onFail": "reproduce", "pool": "large", "timeout": "1200s",
			"gates": [{"kind": "file", "options": {"path": "cause.md", "contains": ["007", "no", "1.10"], "min_words": 12}}]
		}]}`)
}

func TestParseFillsInDefaults(t *testing.T) {
	spec := mustParse(t, stages("007")).Spec()
	if id := spec.GetStages()[0].GetId(); id != "007" {
		t.Errorf("the id is %q", id)
	}
	spec.Stages = nil
	wantMessage(t, spec, `{"name": "p", "domain": "general", "workspace": "WORKSPACE_NONE", "maxRetries": 3}`)
}

func TestNeeds(t *testing.T) {
	p := mustParse(t, stages("a, needs: c, on_fail: b", "b, needs: [], outputs: x", "c, on_fail: c", "d, needs: [a, b, a], harvest: {h: ./x}"))
	var got [][]string
	for _, stage := range p.Spec().GetStages() {
		got = append(got, stage.GetNeeds())
	}
	if want := [][]string{{"c"}, nil, {"b"}, {"a", "b"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParseRefuses(t *testing.T) {
	one, project := stages("a"), "workspace: project\n"
	for _, test := range []struct{ source, place, cause string }{
		{"", "1:1", "no pipeline"},
		{"name: x", "1:1", "no stages"},
		{"stages: [a]", "1:10", "must be a mapping"},
		{"stages:\n- id: a\n  gates: [file: {path: x}]", "2:3", `stage "a" has no role`},
		{"stages:\n- id: a\n  role: r", "2:3", "has no gate"},
		{stages("~"), "2:3", "has no id"},
		{stages("a b"), "2:17", "cannot be a stage id"},
		{stages("a, pool: _gpu"), "2:26", "start with a letter or a digit"},
		{stages("a", "a"), "3:3", "first used on line 2"},
		{stages("a, promt: x"), "2:20", `did you mean "prompt"`},
		{stages("draft", "b, needs: [drafy]"), "3:28", `did you mean "draft"`},
		{stages("a, needs: c", "b", "c"), "3:3", "a -> c -> b -> a"},
		{stages("a, needs: a"), "2:27", "a -> a"},
		{stages("a, on_fail: b", "b"), "2:29", "does not need"},
		{stages("a, on_fail: z"), "2:29", "unknown stage"},
		{stages("a", "b, needs: []") + project, "3:3", "ends in 2 (a, b)"},
		{stages("a, outputs: x", "b, needs: [], harvest: {h: x}"), "3:44", "hands on"},
		{stages("a, outputs: a/../../x"), "2:29", "outside the workspace"},
		{stages("a, notes: /etc/x"), "2:27", "outside the workspace"},
		{stages("a, outputs: ./.Loop-Memory/x"), "2:29", "no stage may write .loop-memory"},
		{stages("a, only: sub/.git/**"), "2:26", "no stage may write .git"},
		{stages(`a, outputs: 'docs\a.md'`), "2:29", "backslash"},
		{stages(`a, protect: 'docs\**'`), "2:29", "backslash"},
		{stages(`a, outputs: "{{.goal}}.md"`), "2:29", "cannot be one"},
		{stages(`a, protect: "[a"`), "2:29", "not a valid glob"},
		{stages("a, only: []"), "2:26", "lists no file"},
		{stages(`a, prompt: "{{.goal"`), "2:28", "not a valid Go template"},
		{stages("a, timeout: 20"), "2:29", "with its unit"},
		{stages("a, for_each: x"), "2:30", "no stage that stage \"a\" needs hands on"},
		{stages("a, for_each: [x, y]"), "2:30", "no template or list itself"},
		{stages("a, max_parallel: 2"), "2:34", "is for a fan-out"},
		{stages("a, for_each: inputs.x, max_parallel: 0"), "2:54", "max_parallel"},
		{stages("a, for_each: inputs.x, tolerate_failures: 101%"), "2:59", "from 0% to 100%"},
		{stages("a, for_each: inputs.x") + "workspace: project", "2:30", "cannot end in a fan-out"},
		{stages("a, gates: [judge: {path: a, rubric: b}]"), "2:28", "cannot be the only gate"},
		{stages("a, gates: [approval, approval]"), "2:38", "two approval gates"},
		{stages("a, gates: [fiel: {}]"), "2:28", `did you mean "file"`},
		{stages("a, gates: [file: {path: x,\n  min_words: -1}]"), "3:3", "min_words"},
		{stages("a, gates: [command: make]"), "2:37", "need names"},
		{stages("a, gates: [{file: , path: x}]"), "2:28", "one kind"},
		{stages("a, gates: [red: {}]"), "2:28", "workspace: project"},
		{stages("a, gates: [red_green: {tests_from: b}]", "b") + project, "2:40", "does not need"},
		{one + "workspace: projcet", "3:12", `did you mean "project"`},
		{one + "max_retries: -1", "3:14", "0 or more"},
		{one + "budget: {cost_usd: .nan}", "3:20", "0 or more"},
		{one + "inputs: {../x: {}}", "3:10", "input's name"},
		{one + "inputs: {x: required}", "3:13", "{required: true}"},
		{one + "environment: {network: sometimes}", "3:24", "true or false"},
		{one + "environment: {env: [KEY=secret]}", "3:21", `at "KEY";`},
		{one + "agents: {x: {worker: a b}}", "3:22", "is not usable"},
		{one + "agents: {x: {model: llama3}}", "3:21", "openai/NAME with a base_url"},
		{one + "agents: {x: {model: openai/m, base_url: localhost}}", "3:41", "no URL"},
		{one + "agents: {x: {model: openai/m, base_url: 'http://me:pw@host/v1'}}", "3:41", "holds a login"},
		{one + "agents: {x: {model: openai/m, api_key_env: $KEY}}", "3:44", "never the key itself"},
		{one + "agents: {x: {model: openai/m, mcp: {s: {}}}}", "3:40", "either a command or a url"},
		{one + "agents: {x: {model: openai/m, price: {input: 1}}}", "3:38", "input and output"},
		{one + "agents: {x: {model: openai/m, args: [a]}}", "3:31", "unknown key"},
		{one + "agents: {x: {modle: openai/m}}", "3:14", `did you mean "model"`},
		{one + "agents: {x: {cli: cluade}}", "3:19", `did you mean "claude"`},
		{one + "agents: {x: {command: []}}", "3:23", "empty"},
		{one + "agents: {x: {}}", "3:13", "has no model, cli, command or template"},
		{one + "agents: {x: {command: a, template: {}}}", "3:13", "both"},
		{one + "agents: {x: {template: {etapas.json: a}}}", "3:25", "protected"},
	} {
		_, err := Parse("p.yaml", []byte(test.source), Limits{})
		wantProblem(t, err, "p.yaml:"+test.place, test.cause)
	}
}

// wantProblem wants one mistake only, so that no mistake drags in others.
func wantProblem(t *testing.T, err error, place, cause string) {
	t.Helper()
	if text := fmt.Sprint(err); !strings.HasPrefix(text, place+": ") || !strings.Contains(text, cause) || strings.Contains(text, "\n") {
		t.Errorf("got %v\nwant %s: ...%s...", err, place, cause)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	source := []byte(stages("a", "b"))
	_, err := Parse("p.yaml", source, Limits{Stages: 1})
	wantProblem(t, err, "p.yaml:2:1", "limits.stages")
	_, err = Parse("p.yaml", source, Limits{FileBytes: 10})
	wantProblem(t, err, "p.yaml", "limits.pipeline")
}

func TestALongGraphWithManyPaths(t *testing.T) {
	texts := []string{"s0, outputs: x", "s1"}
	for i := 2; i < DefaultStages; i++ {
		texts = append(texts, fmt.Sprintf("s%d, needs: [s%d, s%d], on_fail: s0, harvest: {h: x}", i, i-1, i-2))
	}
	if got := len(mustParse(t, stages(texts...)).Spec().GetStages()); got != DefaultStages {
		t.Errorf("got %d stages", got)
	}
	_, err := Parse("p.yaml", []byte(stages(append(texts, "more")...)), Limits{})
	wantProblem(t, err, "p.yaml:2:1", "1001 stages")
}

func TestNeedsTestCommand(t *testing.T) {
	for source, want := range map[string]bool{
		stages("a, gates: [red]"):                                               true,
		stages("a, gates: [red: {run: make}]"):                                  false,
		stages("a, gates: [red]") + "inputs: {test_command: {default: make}}\n": false,
		stages("a"): false,
	} {
		if got := mustParse(t, source+"workspace: project").NeedsTestCommand(); got != want {
			t.Errorf("got %v for %s", got, source)
		}
	}
}

func TestGateOption(t *testing.T) {
	for text, want := range map[string]any{
		"12": 12.0, "007": "007", "true": true, "no": "no", "[a, 2]": []any{"a", 2.0}, `"a, b"`: "a, b", "{type: object}": map[string]any{"type": "object"},
		"*.xml": "*.xml", "# Title": "# Title", "Note: see #4": "Note: see #4", "issue #4": "issue #4", "{{.goal}}": "{{.goal}}", "": "",
	} {
		if got, err := GateOption(text); err != nil || !reflect.DeepEqual(got.AsInterface(), want) {
			t.Errorf("GateOption(%q) = %v, %v", text, got, err)
		}
	}
	if got, err := GateOption("[a, b"); err == nil {
		t.Errorf("an open list gave %v", got)
	}
}

func TestParseBudget(t *testing.T) {
	budget, err := ParseBudget(map[string]string{"tokens": "1_000", "duration": "90s"})
	if err != nil {
		t.Fatal(err)
	}
	wantMessage(t, budget, `{"tokens": 1000, "duration": "90s"}`)
	_, err = ParseBudget(map[string]string{"token": "1"})
	wantProblem(t, err, "--budget", `did you mean "tokens"`)
	_, err = ParseBudget(map[string]string{"cost_usd": "$5"})
	wantProblem(t, err, "--budget", "cost_usd cannot be")
}

func TestAnArgumentListKeepsItsSpelling(t *testing.T) {
	agent := mustParse(t, stages("a")+"agents: {default: {command: [sleep, 0.50, null]}}").Spec().GetAgents()["default"]
	if got := agent.GetCommand().GetArgv(); !slices.Equal(got, []string{"sleep", "0.50", "null"}) {
		t.Errorf("got %q", got)
	}
}
