package gate_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

func expectProblem(t *testing.T, err error, option, want string) {
	t.Helper()
	problem, ok := errors.AsType[*gate.OptionError](err)
	if !ok || problem.Option != option || !strings.Contains(problem.Problem, want) {
		t.Errorf("want %q for option %q, got %v", want, option, err)
	}
}

func TestValidateNamesTheOptionAndTheRemedy(t *testing.T) {
	for _, c := range []struct {
		kind         string
		given        options
		option, want string
	}{
		{"comand", nil, "", `did you mean "command"?`},
		{"horoscope", nil, "", `unknown gate "horoscope"; the gates are approval, assert,`},
		{"command", nil, "", `needs "run"`},
		{"command", options{"runn": "true"}, "runn", `did you mean "run"?`},
		{"command", options{"run": " "}, "run", "is blank"},
		{"command", options{"run": []any{"a", "b"}}, "run", "takes one value"},
		{"command", options{"run": "true", "expect": "fial"}, "expect", `did you mean "fail"?`},
		{"command", options{"run": "true", "timeout": 30}, "timeout", "like 30s"},
		{"command", options{"run": "true", "timeout": "-1s"}, "timeout", "like 30s"},
		{"file", options{"path": "../x"}, "path", "inside the workspace"},
		{"file", options{"path": "/etc/x"}, "path", "inside the workspace"},
		{"file", options{"path": "{{.goal"}, "path", "not a valid Go template"},
		{"file", options{"path": "x", "contains": options{"a": 1}}, "contains", "must be text"},
		{"file", options{"path": "x", "contains": ""}, "contains", "is empty"},
		{"file", options{"path": "x", "matches": "("}, "matches", "RE2"},
		{"file", options{"path": "x", "min_words": 1.5}, "min_words", "whole number"},
		{"file", options{"path": "x", "min_words": 9, "max_words": 2}, "min_words", "above max_words"},
		{"test_report", nil, "", `needs "run", "path" or both`},
		{"test_report", options{"path": "[x"}, "path", "not a valid glob"},
		{"red", options{"reruns": 1000}, "reruns", "at most 100"},
		{"red", options{"add_tests": true}, "add_tests", "has no option"},
		{"red_green", options{"add_tests": "perhaps"}, "add_tests", "the choices are false, true"},
		{"red_green", options{"tests_from": "{{.goal}}"}, "tests_from", "plain id"},
	} {
		expectProblem(t, gate.Validate(spec(t, c.kind, c.given)), c.option, c.want)
	}
}

func TestTemplatesAreCheckedOnceRendered(t *testing.T) {
	templated := spec(t, "file", options{"path": "{{.inputs.name}}.md", "min_words": "{{.inputs.words}}"})
	if err := gate.Validate(templated); err != nil {
		t.Fatal(err)
	}
	_, err := gate.New(templated, render.Values{Inputs: map[string]string{"name": "../x", "words": "1"}})
	expectProblem(t, err, "path", "inside the workspace")
	_, err = gate.New(templated, render.Values{Inputs: map[string]string{"name": "x", "words": "many"}})
	expectProblem(t, err, "min_words", "whole number")
	_, err = gate.New(templated, render.Values{})
	expectProblem(t, err, "path", "--input name=")
	_, err = gate.New(spec(t, "red", nil), render.Values{})
	expectProblem(t, err, "run", "--input test_command=")
}

func TestUsersTextIsNeverCodeOrAPattern(t *testing.T) {
	values := render.Values{Goal: "a.c"}
	for text, want := range map[string]string{"a.c": passes, "abc": "has nothing that matches"} {
		configured, err := gate.New(spec(t, "file", options{"path": "x", "matches": "^{{.goal}}$"}), values)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, replay(t, configured, work{tree: newTree(files{"x": text})}), want)
	}
	configured, err := gate.New(spec(t, "command", options{"run": "echo {{.goal}}"}), values)
	if err != nil || configured.Criterion() != "`echo {{.goal}}` succeeds" {
		t.Errorf("got %v, %v", configured, err)
	}
}

func TestWhatAGateNeeds(t *testing.T) {
	withRun, bare, file := spec(t, "red_green", options{"run": "make", "tests_from": "a"}), spec(t, "red", nil), spec(t, "file", nil)
	if !gate.NeedsProject(withRun) || !gate.NeedsProject(bare) || gate.NeedsProject(file) {
		t.Error("only red and red_green need a project")
	}
	if gate.NeedsTestCommand(withRun) || !gate.NeedsTestCommand(bare) || gate.NeedsTestCommand(file) {
		t.Error("only a red or red_green without run needs a test command")
	}
	if gate.TestsFrom(withRun) != "a" || gate.TestsFrom(bare) != "" {
		t.Error("TestsFrom does not return the option")
	}
	if _, err := gate.DetectTestCommand(t.TempDir()); err == nil || !strings.Contains(err.Error(), "--input test_command=") {
		t.Errorf("an empty folder gives %v", err)
	}
}
