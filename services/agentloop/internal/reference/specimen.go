package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// schemaOf makes a schema by watching the product's own reader go through a specimen that has
// every key. Types, bounds and defaults come from the reader, and descriptions from the comments.
func schemaOf(specimen string, read func(yamlfile.Value)) (*jsonschema.Schema, error) {
	source, err := os.ReadFile(specimen)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Survey(specimen, source, read)
	if err != nil {
		return nil, err
	}
	return shape([]yamlfile.Value{root}), root.Problems().Err()
}

// shape returns the schema of a place, given the specimen's values there: each stage's id, say.
func shape(values []yamlfile.Value) *jsonschema.Schema {
	first := values[0]
	switch reading := first.Reading(); {
	case first.IsList() || reading.List:
		var items []yamlfile.Value
		for _, value := range values {
			items = append(items, value.Items()...)
		}
		if items[0].IsMapping() {
			return &jsonschema.Schema{Type: "array", Items: shape(items)}
		}
		// One value serves as a list of one.
		item := scalar(items[0].Reading())
		return &jsonschema.Schema{Types: append([]string{"array"}, item.Types...), Items: item}
	case reading.Keys != nil && len(first.Pairs()) > 0:
		return fixedKeys(values)
	case first.IsMapping():
		var entries []yamlfile.Value
		for _, value := range values {
			for _, pair := range value.Pairs() {
				entries = append(entries, pair.Value)
			}
		}
		mapping := &jsonschema.Schema{Types: []string{"object", "null"}}
		if len(entries) > 0 {
			mapping.AdditionalProperties = shape(entries)
		}
		return mapping
	default:
		return scalar(reading)
	}
}

func fixedKeys(mappings []yamlfile.Value) *jsonschema.Schema {
	schema := closed()
	values, comments := map[string][]yamlfile.Value{}, map[string]string{}
	for _, mapping := range mappings {
		for _, pair := range mapping.Pairs() {
			if values[pair.Key] == nil {
				schema.PropertyOrder = append(schema.PropertyOrder, pair.Key)
			}
			values[pair.Key], comments[pair.Key] = append(values[pair.Key], pair.Value), cmp.Or(comments[pair.Key], pair.Comment)
		}
	}
	for _, mapping := range mappings {
		for _, key := range mapping.Reading().Keys {
			if comments[key] == "" {
				mapping.Problem("the key %q is not shown; add it here, with a comment that says what it means", key)
			}
		}
	}
	for _, key := range schema.PropertyOrder {
		schema.Properties[key] = shape(values[key])
		schema.Properties[key].Description = comments[key]
		if strings.HasPrefix(comments[key], "Required.") {
			schema.Required = append(schema.Required, key)
		}
	}
	return schema
}

// closed is a mapping that has only the keys which are added to it. Like any value, it may be left empty.
func closed() *jsonschema.Schema {
	never := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return &jsonschema.Schema{Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: never}
}

func scalar(reading yamlfile.Reading) *jsonschema.Schema {
	schema, fallback := &jsonschema.Schema{}, reading.Default
	switch reading.Type {
	case yamlfile.AsBool:
		schema.Types = []string{"boolean"}
	case yamlfile.AsNumber:
		schema.Types, schema.Minimum = []string{"number"}, new(0.0)
	case yamlfile.AsInt:
		schema.Types, schema.Minimum = []string{"integer"}, new(float64(reading.Least))
		if reading.Most < math.MaxInt32 {
			schema.Maximum = new(float64(reading.Most))
		}
	case yamlfile.AsDuration:
		duration, _ := fallback.(time.Duration)
		schema.Types, schema.Pattern, fallback = []string{"string"}, `^(0|([0-9.]+ *([nuµm]?s|m|h|d) *)+)$`, strings.Replace(duration.String(), "m0s", "m", 1)
	case yamlfile.AsSize:
		size, _ := fallback.(int64)
		schema.Types, fallback = []string{"string", "integer"}, strings.NewReplacer(".0", "", " ", "").Replace(humanize.IBytes(uint64(size)))
	default:
		// Readers take 007 and true as the text that is written.
		schema.Types = []string{"string", "number", "boolean"}
	}
	schema.Types = append(schema.Types, "null")
	if reading.Choices != nil {
		schema.Types, schema.Enum = []string{"string"}, anyOf(reading.Choices)
	}
	// A zero stands for "none", or for a default that is chosen later.
	if !slices.Contains([]any{nil, int64(0), time.Duration(0)}, reading.Default) {
		schema.Default = json.RawMessage(fmt.Sprintf("%#v", fallback))
	}
	return schema
}

func anyOf(words []string) (values []any) {
	for _, word := range words {
		values = append(values, word)
	}
	return values
}
