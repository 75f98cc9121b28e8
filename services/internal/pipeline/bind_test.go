package pipeline

import (
	"maps"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func shellAgents(names ...string) map[string]*eventsv1.Agent {
	agents := map[string]*eventsv1.Agent{}
	for _, name := range names {
		agents[name] = &eventsv1.Agent{Kind: &eventsv1.Agent_Command{Command: &eventsv1.CommandAgent{Shell: "project"}}}
	}
	return agents
}

func TestBindMergesAndChangesNothing(t *testing.T) {
	p := mustParse(t, fullSource(t))
	before := p.Spec()
	request := Request{
		Inputs:      map[string]*eventsv1.Input{"report": {Text: "off by one"}, "customer": {Text: "a*"}, "Extra Column": {Text: "x"}},
		Agents:      shellAgents("default", "unused"),
		Environment: &eventsv1.Environment{Setup: "project", Env: []string{"TZ", "DATABASE_URL"}},
	}
	spec, inputs, err := p.Bind(request)
	if err != nil {
		t.Fatal(err)
	}
	wantMessage(t, spec.GetEnvironment(), `{"setup": "go mod download", "share": ["testdata/large"], "cache": [".cache"], "env": ["TZ", "DATABASE_URL"]}`)
	wantMessage(t, spec.GetAgents()["default"], `{"command": {"shell": "./agent.sh"}, "env": ["API_TOKEN"]}`)
	wantMessage(t, inputs["customer"], `{"text": "a*", "private": true}`)
	wantMessage(t, inputs["Extra Column"], `{"text": "x"}`)
	if names := slices.Sorted(maps.Keys(spec.GetAgents())); !slices.Equal(names, []string{"default", "scribe"}) {
		t.Errorf("the agents are %q", names)
	}
	if only := spec.GetStages()[1].GetOnly(); !slices.Equal(only, []string{"*.go", `a\*.md`}) {
		t.Errorf("only is %q", only)
	}
	spec.GetAgents()["default"].Env[0], spec.GetEnvironment().Env[0] = "changed", "changed"
	if !proto.Equal(p.Spec(), before) || request.Inputs["customer"].GetPrivate() || request.Environment.GetEnv()[0] != "TZ" {
		t.Error("Bind changed, or shares, what it was given")
	}
}

func TestBindAppliesDefaults(t *testing.T) {
	p := mustParse(t, stages("a")+"inputs: {tone: {default: 007, private: yes}, emptied: {default: x}, needed: {required: true, default: y}, spare: }")
	_, inputs, err := p.Bind(Request{Agents: shellAgents("default"), Inputs: map[string]*eventsv1.Input{"emptied": {}, "needed": {}}})
	if err != nil || len(inputs) != 3 {
		t.Fatal(inputs, err)
	}
	wantMessage(t, inputs["tone"], `{"text": "007", "private": true}`)
	wantMessage(t, inputs["emptied"], `{}`)
	wantMessage(t, inputs["needed"], `{"text": "y"}`)
}

func TestBindRefuses(t *testing.T) {
	required := stages(`a, prompt: "{{.inputs.report}}"`) + "inputs: {report: {required: true}}"
	for _, test := range []struct{ source, input, text, place, cause string }{
		{required, "x", "", "p.yaml:3:10", "--input report="},
		{required, "report", " ", "p.yaml:3:10", "missing or empty"},
		{required, "reprot", "x", "p.yaml:3:10", `was "reprot" meant`},
		{stages("a"), "a/b", "", "--input", "input's name"},
		{stages(`a, prompt: "{{.inputs.y}}"`), "x", "", "p.yaml:2:28", "--input y="},
		{stages(`a, prompt: "{{.gaol}}"`), "x", "", "p.yaml:2:28", "use .goal"},
		{stages(`a, only: "{{.inputs.x}}"`), "x", "../up", "p.yaml:2:26", "outside the workspace"},
		{stages("a, gates: [file: {path: x,\n  contains: '{{.inputs.y}}'}]"), "x", "", "p.yaml:3:3", "--input y="},
		{stages("a") + "agents: {default: {template: {x: '{{.inputs.y}}'}}}", "x", "", "p.yaml:3:34", "--input y="},
		{stages("a, agent: critik"), "x", "", "p.yaml:2:27", `did you mean "critic"`},
	} {
		request := Request{Agents: shellAgents("default", "critic"), Inputs: map[string]*eventsv1.Input{test.input: {Text: test.text}}}
		_, _, err := mustParse(t, test.source).Bind(request)
		wantProblem(t, err, test.place, test.cause)
	}
}

func TestAMissingDefaultAgentIsLeftToBind(t *testing.T) {
	p := mustParse(t, stages("a", "b", "c, agent: critic"))
	wantProblem(t, p.CheckAgents(nil), "p.yaml:4:27", `unknown agent "critic"`)
	if err := p.CheckAgents(shellAgents("critic")); err != nil {
		t.Error(err)
	}
	_, _, err := p.Bind(Request{Agents: shellAgents("critic")})
	wantProblem(t, err, "p.yaml:2:3", `"agents: {default: {command: ./my-agent.sh}}" in agentloop.yaml`)
}
