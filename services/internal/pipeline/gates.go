package pipeline

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// gatePlace is where a gate and its options are written.
type gatePlace struct {
	at      yamlfile.Position
	options map[string]yamlfile.Position
}

// of returns the place of the option that err blames, or else the gate's.
func (g gatePlace) of(err error) yamlfile.Position {
	if blamed, ok := errors.AsType[*gate.OptionError](err); ok {
		if at, written := g.options[blamed.Option]; written {
			return at
		}
	}
	return g.at
}

func (s *stage) readGates(list yamlfile.Value, workspace eventsv1.Workspace) {
	if len(list.Items()) == 0 {
		list.Problem(`%s has no gate, so nothing would prove its work; add one, like "gates: [{file: {path: out.md}}]"`, s.name())
	}
	for _, item := range list.Items() {
		spec, place := readGate(item)
		if spec == nil {
			continue
		}
		s.spec.Gates, s.gateAt = append(s.spec.Gates, spec), append(s.gateAt, place)
		if err := gate.Validate(spec); err != nil {
			item.Problems().Add(place.of(err), "%v", err)
		}
		if gate.NeedsProject(spec) && workspace != eventsv1.Workspace_WORKSPACE_PROJECT {
			item.Problem(`the %s gate runs the project's tests, but the workspace is empty; set "workspace: project"`, spec.GetKind())
		}
	}
	kinds := map[string]int{}
	for i, spec := range s.spec.GetGates() {
		if kinds[spec.GetKind()]++; spec.GetKind() == "approval" && kinds["approval"] > 1 {
			list.Problems().Add(s.gateAt[i].at, "%s has two approval gates, but one verdict would answer both; give the second a stage of its own", s.name())
		}
	}
	if kinds["judge"] > 0 && len(kinds) == 1 {
		list.Problems().Add(s.gateAt[0].at, "a judge cannot be the only gate of %s, since a model's opinion is no evidence; add an objective gate, such as file", s.name())
	}
}

// readGate returns nil if item is not shaped like a gate.
func readGate(item yamlfile.Value) (*eventsv1.Gate, gatePlace) {
	place := gatePlace{at: item.At(), options: map[string]yamlfile.Position{}}
	spec := &eventsv1.Gate{Options: &structpb.Struct{Fields: map[string]*structpb.Value{}}}
	if item.IsScalar() {
		spec.Kind = item.Word("")
		return spec, place
	}
	if !item.IsMapping() || len(item.Pairs()) != 1 {
		item.Problem(`a gate is one kind with its options; start each gate with "- " and indent its options under the kind`)
		return nil, place
	}
	pair := item.Pairs()[0]
	if pair.Value.Given() && !pair.Value.IsMapping() {
		pair.Value.Problem(`a gate's options need names; write them like "command: {run: make test}" or "file: {path: out.md}"`)
		return nil, place
	}
	spec.Kind = pair.Key
	for _, option := range pair.Value.Pairs() {
		spec.Options.Fields[option.Key], place.options[option.Key] = option.Value.Data(), option.KeyAt
	}
	return spec, place
}

// GateOption reads a gate's option from a command line. The value is YAML, as
// in a pipeline; text that opens no list, mapping or quote is taken as it is.
func GateOption(yamlValue string) (*structpb.Value, error) {
	text := strings.TrimSpace(yamlValue)
	structured := strings.IndexAny(text, `[{"'`) == 0 && !strings.HasPrefix(text, "{{")
	value, err := yamlfile.Parse("the value", []byte(yamlValue), &yamlfile.Problems{})
	switch {
	case structured && err != nil:
		return nil, err
	case err == nil && (structured || strings.Contains(text, "\n") && value.IsList() || value.IsScalar() && value.Spelling() == text):
		return value.Data(), nil
	}
	return structpb.NewStringValue(strings.ToValidUTF8(yamlValue, "\ufffd")), nil
}

// judges returns the agents that the stage's gates ask, and reports those that are not available.
func (s *stage) judges(available map[string]*eventsv1.Agent, problems *yamlfile.Problems) []string {
	var names []string
	for i, spec := range s.spec.GetGates() {
		if name := gate.AgentOf(spec); available[name] != nil {
			names = append(names, name)
		} else if name != "" && name != s.spec.GetAgent() {
			problems.Add(s.gateAt[i].of(&gate.OptionError{Option: "agent"}),
				`the judge is agent %q, which does not exist; put "agents: {%[1]s: {model: provider/name}}" in agentloop.yaml`, name)
		}
	}
	return names
}
