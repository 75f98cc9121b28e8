package admission

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Agent is Admit for one agent, which may be nil. Its error starts with a verb.
func Agent(namespace *tenancy.Namespace, agent *eventsv1.Agent) error {
	return admitAgent(namespace, agent, false)
}

// Distiller is Agent for a loop's distiller, which may be one of a shared pipeline's own agents.
func Distiller(namespace *tenancy.Namespace, agent *eventsv1.Agent, shared bool) error {
	return admitAgent(namespace, agent, shared && agent.GetProjectName() == "")
}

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
	switch kind := agent.GetKind().(type) {
	case *eventsv1.Agent_Template, *eventsv1.Agent_Outbox, *eventsv1.Agent_Worker:
	case *eventsv1.Agent_Command:
		if !namespace.Allow.Commands {
			return forbidden(namespace.Name, "is a command", otherAgent(namespace), allowCommands)
		}
	case *eventsv1.Agent_Cli:
		// Its arguments, and the project's files, can make it do anything with its key.
		if !namespace.Allow.Commands || !namespace.Allow.AllVariables {
			return forbidden(namespace.Name, "is a coding CLI, and would hold the worker's keys", otherAgent(namespace), allowCommands+"` and `allow.variables: true")
		}
	case *eventsv1.Agent_Model:
		if err := model(namespace, kind.Model); err != nil {
			return err
		}
	default:
		return errors.New("is of no kind that this server knows; give it a model, cli, command or template")
	}
	return variables(namespace, "env", agent.GetEnv()...)
}

func model(namespace *tenancy.Namespace, agent *eventsv1.ModelAgent) error {
	if agent.GetBaseUrl() != "" && !namespace.Allow.ModelURLs {
		return forbidden(namespace.Name, "has a base_url", "remove it", "allow.model_urls: true")
	}
	for _, name := range slices.Sorted(maps.Keys(agent.GetMcp())) {
		server := agent.GetMcp()[name]
		switch {
		case server.GetUrl() != "" && !namespace.Allow.ModelURLs:
			return forbidden(namespace.Name, fmt.Sprintf("calls MCP server %q at a url", name), "remove the server", "allow.model_urls: true")
		case server.GetUrl() == "" && !namespace.Allow.Commands:
			return forbidden(namespace.Name, fmt.Sprintf("starts MCP server %q by a command", name), "remove the server", allowCommands)
		}
		if err := variables(namespace, fmt.Sprintf("MCP server %q", name), append([]string{server.GetTokenEnv()}, server.GetEnv()...)...); err != nil {
			return err
		}
	}
	agent.WithoutUsualKey, agent.WithoutCommands = agent.GetBaseUrl() != "", !namespace.Allow.Commands
	return variables(namespace, "api_key_env", agent.GetApiKeyEnv())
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
