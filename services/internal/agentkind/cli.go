package agentkind

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

// cli is a coding agent's own program.
var cli = kind{
	keys: []string{"cli", "model", "args", "env", "network", "price"},
	read: readCLI, check: checkCLI, fit: fitCLI,
	needs: func(*eventsv1.Agent) []Need {
		// Its arguments, and the project's files, can make it do anything with its key.
		return []Need{{Deed: "is a coding CLI, and would hold the worker's keys", Commands: true, AllVariables: true}}
	},
	run: func(ctx context.Context, task Task, agent *eventsv1.Agent, _ *eventsv1.Work) error {
		return task.RunCLI(ctx, agent.GetCli())
	},
}

func readCLI(from source) *eventsv1.Agent {
	agent := &eventsv1.CliAgent{Preset: from.Get("cli").Choice(codingcli.Names()...), Model: from.Get("model").Word("")}
	for _, argument := range from.Get("args").Items() {
		agent.Args = append(agent.Args, argument.Spelling())
	}
	return &eventsv1.Agent{Kind: &eventsv1.Agent_Cli{Cli: agent}}
}

func checkCLI(agent *eventsv1.Agent) error {
	given := agent.GetCli()
	if !slices.Contains(codingcli.Names(), given.GetPreset()) {
		return fmt.Errorf("cli.preset cannot be %.40q; use one of %s", given.GetPreset(), strings.Join(codingcli.Names(), ", "))
	}
	return wellformed.CheckArguments("cli", append([]string{given.GetModel()}, given.GetArgs()...)...)
}

func fitCLI(name string, spec *eventsv1.Pipeline) error {
	if spec.GetEnvironment().GetOffline() && !spec.GetAgents()[name].GetOnline() {
		return fmt.Errorf(`agent %q is a cli, which cannot reach its model under "network: false"; add "network: true" to it, or use a model agent`, name)
	}
	return nil
}
