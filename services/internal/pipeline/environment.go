package pipeline

import (
	"cmp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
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
		Share:   wellformed.ReadEach(fields.Get("share"), wellformed.ReadPath),
		Cache:   wellformed.ReadEach(fields.Get("cache"), wellformed.ReadPath),
		Env:     wellformed.ReadVariables(fields.Get("env")),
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
		Share: wellformed.United(project.GetShare(), own.GetShare()),
		Cache: wellformed.United(project.GetCache(), own.GetCache()),
		Env:   wellformed.United(project.GetEnv(), own.GetEnv()),
		// Neither can give back what the other has taken.
		Offline: project.GetOffline() || own.GetOffline(),
	}
}

// CheckEnvironment holds an environment that came as a message to the rules of one read from a file.
func CheckEnvironment(environment *eventsv1.Environment) error {
	return cmp.Or(wellformed.CheckArguments("setup", environment.GetSetup()), wellformed.CheckPaths("share", environment.GetShare()...),
		wellformed.CheckPaths("cache", environment.GetCache()...), wellformed.CheckVariables("env", environment.GetEnv()...))
}
