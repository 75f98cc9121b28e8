package main

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

func pipelineSchema(dir string) (*jsonschema.Schema, error) {
	// A reader's mistakes also go to the survey.
	schema, err := schemaOf(filepath.Join(dir, "pipeline.yaml"), func(root yamlfile.Value) { _, _ = pipeline.Read(root, pipeline.Limits{}) })
	if err != nil {
		return nil, err
	}
	schema.Title, schema.Types = "An agentloop pipeline", []string{"object"}
	schema.Properties["stages"].Items.Properties["gates"].Items = gateSchema()
	return schema, nil
}

// gateSchema leaves the types of options open, since most may be templates.
func gateSchema() *jsonschema.Schema {
	schema := closed()
	schema.Types, schema.MinProperties, schema.MaxProperties = []string{"object", "string"}, new(1), new(1)
	schema.Pattern = "^(" + strings.Join(gate.Kinds(), "|") + ")$"
	for _, line := range gate.Synopses() {
		kind, synopsis, _ := strings.Cut(line, ": ")
		options := closed()
		options.Description, schema.Properties[kind] = synopsis, options
		for name, choices := range gate.Options(kind) {
			options.Properties[name] = &jsonschema.Schema{}
			if slices.Contains(choices, "true") {
				options.Properties[name].AnyOf = []*jsonschema.Schema{{Type: "boolean"}, template}
			} else if choices != nil {
				options.Properties[name].AnyOf = []*jsonschema.Schema{{Enum: anyOf(choices)}, template}
			}
		}
	}
	return schema
}

var template = &jsonschema.Schema{Type: "string", Pattern: `\{\{`}

func settingsSchema(dir string, pipeline *jsonschema.Schema) (*jsonschema.Schema, error) {
	schema, err := schemaOf(filepath.Join(dir, "settings.yaml"), func(root yamlfile.Value) {
		_, _ = settings.Read(root, "/shop", func(string) string { return "" })
	})
	if err != nil {
		return nil, err
	}
	schema.Title = "agentloop.yaml"
	for _, key := range []string{"agents", "environment", "budget"} {
		shared := pipeline.Properties[key].CloneSchemas()
		shared.Description, schema.Properties[key] = schema.Properties[key].Description, shared
	}
	schema.Properties["prices"].AdditionalProperties = pipeline.Properties["agents"].AdditionalProperties.Properties["price"]
	return schema, nil
}

func stateSchema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[etapas.State](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}}})
	if err != nil {
		return nil, err
	}
	ofLoop, err := jsonschema.For[etapas.Loop](nil)
	if err != nil {
		return nil, err
	}
	open(schema)
	schema.Title = "etapas.json, and the state that --json prints"
	// Before the first loop, the file has only the standard's keys.
	schema.Required = slices.DeleteFunc(schema.Required, func(key string) bool { return ofLoop.Properties[key] != nil })
	schema.If, schema.Then = &jsonschema.Schema{Required: []string{"loop_id"}}, &jsonschema.Schema{Required: ofLoop.Required}
	schema.Properties["status"].Enum = words[eventsv1.Status]()
	schema.Properties["phase"].Enum = append(words[eventsv1.Phase](), "")
	schema.Properties["escalation"].Properties["reason"].Enum = words[eventsv1.Reason]()
	schema.Properties["stages"].Items.Properties["status"].Enum = words[servicev1.StageStatus]()
	return schema, nil
}

// open lets later versions add keys, and says that no list is ever null.
func open(schema *jsonschema.Schema) {
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil
		open(schema.Items)
	}
	for _, property := range schema.Properties {
		open(property)
	}
}

func words[E interface {
	~int32
	protoreflect.Enum
}]() (all []any) {
	values := E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		all = append(all, etapas.Word(E(values.Get(i).Number())))
	}
	return all
}
