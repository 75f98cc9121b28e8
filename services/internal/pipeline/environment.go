package pipeline

import (
	"cmp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// ReadEnvironment reads an `environment` mapping, which agentloop.yaml may have
// too. It returns nil if there is none.
func ReadEnvironment(mapping yamlfile.Value) *eventsv1.Environment {
	if !mapping.Given() {
		return nil
	}
	fields := mapping.Fields([]string{"setup", "share", "cache", "env", "network"})
	return &eventsv1.Environment{
		Setup:   fields.Get("setup").Word(""),
		Share:   readEach(fields.Get("share"), readPath),
		Cache:   readEach(fields.Get("cache"), readPath),
		Env:     readEach(fields.Get("env"), readVariableName),
		Offline: !fields.Get("network").Bool(true),
	}
}

// MergeEnvironments returns what a pipeline runs with in a project.
func MergeEnvironments(project, own *eventsv1.Environment) *eventsv1.Environment {
	if project == nil && own == nil {
		return nil
	}
	return &eventsv1.Environment{
		Setup: cmp.Or(own.GetSetup(), project.GetSetup()),
		Share: united(project.GetShare(), own.GetShare()),
		Cache: united(project.GetCache(), own.GetCache()),
		Env:   united(project.GetEnv(), own.GetEnv()),
		// Neither can give back what the other has taken.
		Offline: project.GetOffline() || own.GetOffline(),
	}
}
