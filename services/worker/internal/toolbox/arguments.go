package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

// malformedError is a call that no tool was run for.
type malformedError struct{ error }

// define makes a tool whose schema is that of its arguments' type.
func define[In any](name, description string, run func(ctx context.Context, in In, limit int) (string, error)) tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // In is one of this package's plain structs.
	}
	schema.AdditionalProperties = nil // Some servers' templates cannot render it.
	described := model.Tool{Name: name, Description: description}
	if err := convert(schema, &described.Schema); err != nil {
		panic(err)
	}
	return tool{described, func(ctx context.Context, arguments map[string]any, limit int) (string, error) {
		var in In
		err := conform(arguments, schema)
		if err == nil {
			err = convert(arguments, &in)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && schema.Properties[wrong.Field] != nil {
			err = fmt.Errorf("%q must be of type %s", wrong.Field, schema.Properties[wrong.Field].Type)
		}
		if err != nil {
			return "", malformedError{fmt.Errorf("malformed arguments for %s: %w; it takes %s", name, err, strings.Join(schema.PropertyOrder, ", "))}
		}
		return run(ctx, in, limit)
	}}
}

func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

// conform checks for required arguments, and forgives a number or a boolean in quotes.
func conform(arguments map[string]any, schema *jsonschema.Schema) error {
	for _, name := range schema.Required {
		if arguments[name] == nil {
			return fmt.Errorf("%q is missing", name)
		}
	}
	for name, property := range schema.Properties {
		if text, quoted := arguments[name].(string); quoted && property.Type != "string" && json.Valid([]byte(text)) {
			arguments[name] = json.RawMessage(text)
		}
	}
	return nil
}

func parseArguments(call model.Call) (map[string]any, error) {
	text := cmp.Or(strings.TrimSpace(call.Arguments), "{}")
	_ = json.Unmarshal([]byte(text), &text) // Some models encode the object twice.
	var arguments map[string]any
	err := json.Unmarshal([]byte(text), new(map[string]json.RawMessage))
	if err == nil {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber() // An MCP tool's long IDs keep their digits.
		err = decoder.Decode(&arguments)
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = errors.New("it is another kind of value")
	}
	if err != nil {
		return nil, malformedError{fmt.Errorf("malformed arguments for %s: they must be one JSON object, but %w; call it again", call.Name, err)}
	}
	if arguments == nil {
		arguments = map[string]any{}
	}
	return arguments, nil
}
