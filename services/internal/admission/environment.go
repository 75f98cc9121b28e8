package admission

import (
	"fmt"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const unset = "remove it, and if agentloop detected it, set `detect_environment: false` in agentloop.yaml"

// environment checks what a loop's environment has beyond the operator's.
func environment(namespace *tenancy.Namespace, merged *eventsv1.Environment) error {
	given := namespace.Environment
	setup := merged.GetSetup() != "" && merged.GetSetup() != given.GetSetup()
	cache, share := beyond(merged.GetCache(), given.GetCache()), beyond(merged.GetShare(), given.GetShare())
	var err error
	switch {
	case setup && !namespace.Allow.Commands:
		err = forbidden(namespace.Name, "has a setup command", unset, allowCommands)
	case setup && given.GetOffline():
		err = forbidden(namespace.Name, "has a setup command, and that would keep the network", unset, "environment.network: true")
	case len(cache) > 0 && !namespace.Allow.Commands:
		err = forbidden(namespace.Name, fmt.Sprintf("keeps the cache %.70q for later loops", cache[0]), unset, allowCommands)
	case len(share) > 0:
		err = forbidden(namespace.Name, fmt.Sprintf("shares %.70q from the worker's disk", share[0]), unset, "environment.share")
	default:
		err = variables(namespace, "env", beyond(merged.GetEnv(), given.GetEnv())...)
	}
	if err != nil {
		return fmt.Errorf("the environment %w", err)
	}
	return nil
}

func beyond(all, given []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(given, name) })
}
