package jsondoc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

func newEnvironment(variables ...cel.EnvOption) (*cel.Env, error) {
	return cel.NewEnv(append(variables, cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings(), ext.Math(), ext.Lists(), ext.Sets())...)
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return newEnvironment(cel.Variable("data", cel.DynType), cel.Variable("goal", cel.StringType), cel.Variable("inputs", cel.MapType(cel.StringType, cel.StringType)))
})

var errFalse = errors.New("is false")

// Assertion is a CEL expression that must be true.
type Assertion struct {
	Source  string
	program cel.Program
}

// NewAssertion compiles an expression over data, goal and inputs.
func NewAssertion(source string) (*Assertion, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	return compile(env, source)
}

// NewCondition compiles an expression over variables of any type, for Holds.
func NewCondition(source string, variables []string) (*Assertion, error) {
	var declared []cel.EnvOption
	for _, name := range variables {
		declared = append(declared, cel.Variable(name, cel.DynType))
	}
	env, err := newEnvironment(declared...)
	if err != nil {
		return nil, err
	}
	return compile(env, source)
}

// Holds evaluates a condition. Its error starts with a verb.
func (a *Assertion) Holds(ctx context.Context, variables map[string]any) (bool, error) {
	err := a.evaluate(ctx, variables)
	if errors.Is(err, errFalse) {
		return false, nil
	}
	return err == nil, err
}

func compile(env *cel.Env, source string) (*Assertion, error) {
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("at column %d, %s", first.Location.Column()+1, first.Message)
	}
	if kind := tree.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it gives a %s, not true or false", kind)
	}
	program, err := env.Program(tree, cel.InterruptCheckFrequency(100))
	return &Assertion{source, program}, err
}

var firstPath = regexp.MustCompile(`\bdata((?:\.\w+|\[\d+\])*)`)

// Check returns why the expression does not hold, or nil. It gives up when ctx ends.
func (a *Assertion) Check(ctx context.Context, document Document, goal string, inputs map[string]string) *Problem {
	var data any
	err := json.Unmarshal([]byte(document.text), &data)
	if err == nil {
		err = a.evaluate(ctx, map[string]any{"data": data, "goal": goal, "inputs": inputs})
	}
	if err == nil {
		return nil
	}
	problem := &Problem{Message: err.Error()}
	if path := firstPath.FindStringSubmatch(a.Source); path != nil {
		problem.Line = document.line(strings.FieldsFunc(path[1], func(r rune) bool { return strings.ContainsRune(".[]", r) }))
	}
	return problem
}

func (a *Assertion) evaluate(ctx context.Context, variables map[string]any) error {
	result, _, err := a.program.ContextEval(ctx, variables)
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("takes longer than the gate's timeout")
	case err != nil && strings.Contains(err.Error(), "no such overload"):
		return fmt.Errorf("cannot be evaluated: %w (a value has another type than it expects, and JSON's numbers are doubles, like 2.0)", err)
	case err != nil:
		return fmt.Errorf("cannot be evaluated: %w", err)
	case result.Value() == false:
		return errFalse
	case result.Value() != true:
		return fmt.Errorf("gives a %s, not true or false", result.Type().TypeName())
	}
	return nil
}
