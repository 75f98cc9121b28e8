package pipeline

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

func readInputs(mapping yamlfile.Value) ([]*eventsv1.InputSpec, map[string]yamlfile.Position) {
	var inputs []*eventsv1.InputSpec
	places := map[string]yamlfile.Position{}
	for _, pair := range mapping.Pairs() {
		if err := checkInputName(pair.Key); err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		}
		if pair.Value.Given() && !pair.Value.IsMapping() {
			pair.Value.Problem("the input %s must be a mapping; write {required: true} or {default: TEXT}", yamlfile.Quote(pair.Key))
			continue
		}
		fields := pair.Value.Fields([]string{"description", "required", "default", "private", "sources"})
		input := &eventsv1.InputSpec{
			Name:        pair.Key,
			Description: fields.Get("description").Word(""),
			Required:    fields.Get("required").Bool(false),
			Private:     fields.Get("private").Bool(false),
			Sources:     fields.Get("sources").Bool(false),
		}
		if fallback := fields.Get("default"); fallback.Given() {
			input.Default = new(fallback.Spelling())
		}
		inputs, places[pair.Key] = append(inputs, input), pair.KeyAt
	}
	return inputs, places
}

func (p *Pipeline) bindInputs(given map[string]*eventsv1.Input, problems *yamlfile.Problems) map[string]*eventsv1.Input {
	inputs := make(map[string]*eventsv1.Input, len(given))
	var undeclared []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := checkInputName(name); err != nil {
			problems.Add(yamlfile.Position{File: "--input"}, "%v", err)
		}
		if _, declared := p.inputAt[name]; !declared {
			undeclared = append(undeclared, name)
		}
		inputs[name] = &eventsv1.Input{}
		proto.Merge(inputs[name], given[name])
	}
	for _, spec := range p.spec.GetInputs() {
		name := spec.GetName()
		input := inputs[name]
		if spec.Default != nil && (input == nil || spec.GetRequired() && isBlank(input)) {
			input = &eventsv1.Input{Text: spec.GetDefault(), Private: input.GetPrivate()}
		}
		if spec.GetRequired() && isBlank(input) && !problems.Full() {
			problems.Add(p.inputAt[name], "%s", missingInput(spec, undeclared))
		}
		if input != nil {
			input.Private = input.GetPrivate() || spec.GetPrivate()
			inputs[name] = input
		}
	}
	return inputs
}

func isBlank(input *eventsv1.Input) bool {
	return strings.TrimSpace(input.GetText()) == "" && len(input.GetFiles()) == 0
}

func missingInput(spec *eventsv1.InputSpec, undeclared []string) string {
	name := spec.GetName()
	message := "the required input " + yamlfile.Quote(name)
	if description := spec.GetDescription(); description != "" {
		message += " (" + strings.Join(strings.Fields(description), " ") + ")"
	}
	message += " is missing or empty; pass --input " + name + "=TEXT or --input " + name + "=@PATH"
	if misspelt := yamlfile.Nearest(name, undeclared); misspelt != "" {
		message += " (was " + yamlfile.Quote(misspelt) + " meant to be it?)"
	}
	return message
}
