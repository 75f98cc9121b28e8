// Package mapping turns a trigger's payload into a request for a loop.
package mapping

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/jsondoc"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// Mapping holds a condition, which may be nil, and Go templates. All see payload, event and delivery.
type Mapping struct {
	When           *jsondoc.Assertion
	ID, Goal       string
	Inputs, Labels map[string]string
	Repository     string
	Ref            string
}

// Variables are what a condition and a template may use.
var Variables = []string{"payload", "event", "delivery"}

// Wants reports whether a delivery meets the condition.
func (m Mapping) Wants(ctx context.Context, delivery *servicev1.Delivery) (bool, error) {
	if m.When == nil {
		return true, nil
	}
	variables, err := variablesOf(delivery, false)
	if err != nil {
		return false, err
	}
	holds, err := m.When.Holds(ctx, variables)
	if err != nil {
		return false, fmt.Errorf("when: it %w; test for a field that may be absent, as in has(payload.label)", err)
	}
	return holds, nil
}

// Request fills in the templates. It names no namespace and no pipeline.
func (m Mapping) Request(delivery *servicev1.Delivery) (*servicev1.SubmitRequest, error) {
	variables, err := variablesOf(delivery, true)
	if err != nil {
		return nil, err
	}
	fill := func(key, template string) string {
		text, failure := render.With(template, variables)
		if failure != nil && err == nil {
			err = fmt.Errorf("%s: %w", key, failure)
		}
		return text
	}
	request := &servicev1.SubmitRequest{
		Id: strings.TrimSpace(fill("id", m.ID)), Goal: fill("goal", m.Goal), Inputs: map[string]*eventsv1.Input{}, Labels: map[string]string{},
	}
	for _, name := range slices.Sorted(maps.Keys(m.Inputs)) {
		request.Inputs[name] = &eventsv1.Input{Text: fill("inputs."+name, m.Inputs[name])}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		request.Labels[name] = fill("labels."+name, m.Labels[name])
	}
	if m.Repository != "" {
		request.Repository = &eventsv1.Repository{Url: strings.TrimSpace(fill("repo", m.Repository)), Ref: strings.TrimSpace(fill("ref", m.Ref))}
	}
	if err == nil && request.GetId() == "" {
		err = errors.New("id: it comes out empty; use a field that every payload has")
	}
	return request, err
}

func variablesOf(delivery *servicev1.Delivery, asText bool) (map[string]any, error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(delivery.GetPayload(), []byte("\uFEFF"))))
	if asText {
		// As a float, a long ID would lose its last digits.
		decoder.UseNumber()
	}
	var payload any
	if err := decoder.Decode(&payload); err != nil {
		return nil, fmt.Errorf("the payload is not JSON: %w; send one JSON value", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the payload goes on after byte %d; send one JSON value", decoder.InputOffset())
	}
	if asText {
		payload = printable(payload)
	}
	return map[string]any{"payload": payload, "event": delivery.GetEvent(), "delivery": delivery.GetId()}, nil
}

type (
	object map[string]any
	list   []any
)

func (o object) String() string { return render.JSON(map[string]any(o)) }
func (l list) String() string   { return render.JSON([]any(l)) }

// null prints as nothing, and is false to a template's `if`.
type null string

func (null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// printable makes objects and lists print as JSON.
func printable(value any) any {
	switch value := value.(type) {
	case nil:
		return null("")
	case map[string]any:
		for key, inner := range value {
			value[key] = printable(inner)
		}
		return object(value)
	case []any:
		for i, inner := range value {
			value[i] = printable(inner)
		}
		return list(value)
	}
	return value
}
