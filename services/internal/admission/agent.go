package admission

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Distiller is admitAgent for a loop's distiller, which may be one of a shared pipeline's own agents.
func Distiller(namespace *tenancy.Namespace, agent *eventsv1.Agent, shared bool) error {
	return admitAgent(namespace, agent, shared && agent.GetProjectName() == "")
}

// admitAgent is Admit for one agent, which may be nil. Its error starts with a verb.
func admitAgent(namespace *tenancy.Namespace, agent *eventsv1.Agent, ofSharedPipeline bool) error {
	if agent == nil || namespace.Open {
		return nil
	}
	if err := Pool(namespace, agent.GetWorker().GetPool()); err != nil {
		return fmt.Errorf("is a worker, but %w", err)
	}
	if !ofSharedPipeline && operators(namespace, agent) == nil {
		if err := brought(namespace, agent); err != nil {
			return err
		}
	}
	return reprice(namespace, agent, ofSharedPipeline)
}

// operators returns the operator's agent of which this one is a copy, if any. No
// request can claim that: WithOperator has replaced whatever had the name.
func operators(namespace *tenancy.Namespace, agent *eventsv1.Agent) *eventsv1.Agent {
	if agent.GetProjectName() == "" {
		return nil
	}
	return namespace.Agents[agent.GetProjectName()]
}

func brought(namespace *tenancy.Namespace, agent *eventsv1.Agent) error {
	if agent.GetOnline() && namespace.Environment.GetOffline() {
		return forbidden(namespace.Name, "keeps the network", `remove its "network: true"`, "environment.network: true")
	}
	needs, known := agentkind.Needs(agent)
	if !known {
		return errors.New("is of no kind that this server knows; give it a model, cli, command or template")
	}
	for _, need := range needs {
		if err := cmp.Or(allowed(namespace, need), variables(namespace, need.Key, need.Variables...)); err != nil {
			return err
		}
	}
	agentkind.Confine(agent, namespace.Allow.Commands)
	return nil
}

// allowed names every setting that a deed takes, even one that the namespace has.
func allowed(namespace *tenancy.Namespace, need agentkind.Need) error {
	var settings []string
	lacking := false
	takes := func(needed, given bool, setting string) {
		if needed {
			settings, lacking = append(settings, setting), lacking || !given
		}
	}
	takes(need.Commands, namespace.Allow.Commands, allowCommands)
	takes(need.AllVariables, namespace.Allow.AllVariables, "allow.variables: true")
	takes(need.ModelURLs, namespace.Allow.ModelURLs, "allow.model_urls: true")
	if lacking {
		return forbidden(namespace.Name, need.Deed, cmp.Or(need.Remedy, otherAgent(namespace)), strings.Join(settings, "` and `"))
	}
	return nil
}

func variables(namespace *tenancy.Namespace, where string, names ...string) error {
	for _, name := range names {
		deed := fmt.Sprintf("asks under %s for the worker's variable %.70q", where, name)
		switch {
		case strings.HasPrefix(name, "AGENTLOOP_"):
			return fmt.Errorf("%s, but no task is given an AGENTLOOP_ variable; remove it", deed)
		case name != "" && !namespace.Allow.Variable(name):
			return forbidden(namespace.Name, deed, "remove it", fmt.Sprintf("allow.variables: [%.70s]", name))
		}
	}
	return nil
}

func otherAgent(namespace *tenancy.Namespace) string {
	if len(namespace.Agents) == 0 {
		return "use a model or a template"
	}
	return "use one of the operator's agents (" + yamlfile.List(slices.Sorted(maps.Keys(namespace.Agents))) + ")"
}
