package jsondoc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Finding a line costs a pass over the document, and few problems are ever shown.
const maxProblems = 50

// Schema is a JSON Schema.
type Schema struct {
	compiled *jsonschema.Schema
	source   Document
}

func (s *Schema) String() string { return s.source.text }

type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema may refer only to itself, so copy that part under $defs")
}

// NewSchema compiles a schema of any draft, 2020-12 by default. Formats are checked.
func NewSchema(schema Document) (*Schema, error) {
	const name = "gate:///schema"
	value, err := schema.value()
	if err != nil {
		return nil, err
	}
	// The library compiles in time that grows with their square.
	const maxObjects = 20_000
	if strings.Count(schema.text, "{") > maxObjects {
		return nil, fmt.Errorf("it has over %d objects; share the parts that repeat under $defs", maxObjects)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(name, value); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = errors.New(schema.problems(invalid.Err)[0].Message)
	}
	return &Schema{compiled, schema}, err
}

// Check returns how a document departs from the schema, by line.
func (s *Schema) Check(document Document) []Problem {
	value, err := document.value()
	if err == nil {
		err = s.compiled.Validate(value)
	}
	if err == nil {
		return nil
	}
	return document.problems(err)
}

// value refuses deep nesting, over which the library takes quadratic time and memory.
func (d Document) value() (any, error) {
	const maxDepth = 256
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(d.text))
	if err == nil && deeperThan(maxDepth, value) {
		err = fmt.Errorf("it is nested more than %d levels deep; flatten it", maxDepth)
	}
	return value, err
}

func deeperThan(levels int, value any) bool {
	inner, isList := value.([]any)
	object, isObject := value.(map[string]any)
	if isObject {
		inner = slices.Collect(maps.Values(object))
	}
	return (isList || isObject) && (levels == 0 || slices.ContainsFunc(inner, func(v any) bool { return deeperThan(levels-1, v) }))
}

func (d Document) problems(err error) []Problem {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Problem{{Message: err.Error()}}
	}
	printer := message.NewPrinter(language.English)
	// The library's order follows Go's maps, and a verdict must be the same every time.
	found := leaves(root)
	slices.SortStableFunc(found, func(a, b *jsonschema.ValidationError) int {
		return slices.CompareFunc(a.InstanceLocation, b.InstanceLocation, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	})
	var problems []Problem
	for _, leaf := range found[:min(len(found), maxProblems)] {
		problems = append(problems, Problem{d.line(leaf.InstanceLocation), fmt.Sprintf("at /%s, %s", strings.Join(leaf.InstanceLocation, "/"), describe(leaf, printer))})
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Message, b.Message)) })
	return slices.Compact(problems)
}

// leaves stops at a choice, since each of its branches alone would mislead.
func leaves(err *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch err.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf, *kind.Contains:
		return []*jsonschema.ValidationError{err}
	}
	if len(err.Causes) == 0 {
		return []*jsonschema.ValidationError{err}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range err.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

func describe(err *jsonschema.ValidationError, printer *message.Printer) string {
	if extra, ok := err.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	var branches []string
	for _, cause := range err.Causes {
		for _, leaf := range leaves(cause) {
			branches = append(branches, describe(leaf, printer))
		}
	}
	if slices.Sort(branches); len(branches) > 0 {
		return "no allowed form fits (" + strings.Join(slices.Compact(branches), ", or ") + ")"
	}
	return err.ErrorKind.LocalizedString(printer)
}
