// Package agentkind holds the kinds of agent. A kind's file says how it is written,
// what a namespace must allow for it, and how it does a task; `kinds` lists them.
//
// A kind starts no process and calls no model itself. It asks that of a Task, which
// only a worker has, so every other service may read this table too.
package agentkind

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

type kind struct {
	// keys are those that it may have in a file. The first is its name, there and in Agent.kind.
	keys []string
	// read returns an agent of this kind, less the keys that kinds share: env, network and price.
	read func(source) *eventsv1.Agent
	// check holds an agent that came as a message to the rules of read.
	check func(*eventsv1.Agent) error
	needs func(*eventsv1.Agent) []Need
	// run fills in the work. Its error is the infrastructure's, unless a Task's method says otherwise.
	run func(context.Context, Task, *eventsv1.Agent, *eventsv1.Work) error

	// The rest may be nil. Each is told by the function of its name.
	fit       func(name string, spec *eventsv1.Pipeline) error
	confine   func(agent *eventsv1.Agent, commands bool)
	templates func(*eventsv1.Agent) map[string]string
	try       func(agent *eventsv1.Agent, values render.Values, language string) []Mistake
}

// A cli agent may have a model, so it comes before that kind.
var kinds = []*kind{&command, &template, &outbox, &worker, &cli, &model}

func (k *kind) name() string { return k.keys[0] }

// Name returns the name of an agent's kind, or "" if it has none that is known here.
func Name(agent *eventsv1.Agent) string {
	message := agent.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")); field != nil {
		return string(field.Name())
	}
	return ""
}

// kindOf returns a kind with no functions for an agent that has none.
func kindOf(agent *eventsv1.Agent) *kind {
	name := Name(agent)
	if i := slices.IndexFunc(kinds, func(k *kind) bool { return k.name() == name }); i >= 0 {
		return kinds[i]
	}
	return &kind{}
}

// Check holds an agent that came as a message to the rules of one read from a file.
func Check(agent *eventsv1.Agent) error {
	if check := kindOf(agent).check; check != nil {
		return cmp.Or(check(agent), wellformed.CheckVariables("env", agent.GetEnv()...))
	}
	var names []string
	for _, k := range slices.Backward(kinds) {
		names = append(names, k.name())
	}
	return fmt.Errorf("it has no kind; set one of %s", strings.Join(names, ", "))
}

// Fit refuses a bound pipeline's agent that cannot keep to that pipeline's limits.
func Fit(spec *eventsv1.Pipeline, name string) error {
	if fit := kindOf(spec.GetAgents()[name]).fit; fit != nil {
		return fit(name, spec)
	}
	return nil
}

// Templates returns the agent's texts that a loop's goal and inputs fill in.
func Templates(agent *eventsv1.Agent) []string {
	if templates := kindOf(agent).templates; templates != nil {
		return slices.Collect(maps.Values(templates(agent)))
	}
	return nil
}

// Mistake is something in an agent that a loop's values do not suit.
type Mistake struct {
	// File names the template at fault, as Read does, if it is one.
	File string
	Err  error
}

// Try finds what the agent would fail on, before any stage is paid for.
func Try(agent *eventsv1.Agent, values render.Values, language string) []Mistake {
	if try := kindOf(agent).try; try != nil {
		return try(agent, values, language)
	}
	return nil
}
