package agentkind

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// Need is a deed that a namespace must allow, if a submitter brings the agent.
type Need struct {
	// Deed completes "the agent ...". With no Remedy, only another agent will do.
	Deed, Remedy string
	// These are the namespace's settings that it takes.
	Commands, AllVariables, ModelURLs bool
	// Variables are those of the worker's that it names under Key.
	Key       string
	Variables []string
}

// Needs reports false for an agent of no known kind, which no namespace may admit.
func Needs(agent *eventsv1.Agent) (_ []Need, known bool) {
	needs := kindOf(agent).needs
	if needs == nil {
		return nil, false
	}
	return append(needs(agent), Need{Key: "env", Variables: agent.GetEnv()}), true
}

func needsNothing(*eventsv1.Agent) []Need { return nil }

// Confine takes from a submitter's agent, in place, what it can do without and may not have.
func Confine(agent *eventsv1.Agent, commands bool) {
	if confine := kindOf(agent).confine; confine != nil {
		confine(agent, commands)
	}
}
