package agentkind

import (
	"context"
	"errors"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// command is any program.
var command = kind{
	keys: []string{"command", "env", "network", "price"},
	read: func(from source) *eventsv1.Agent {
		return &eventsv1.Agent{Kind: &eventsv1.Agent_Command{Command: readCommand(from.Get("command"))}}
	},
	check: func(agent *eventsv1.Agent) error { return checkCommand(agent.GetCommand()) },
	needs: func(*eventsv1.Agent) []Need { return []Need{{Deed: "is a command", Commands: true}} },
	run: func(ctx context.Context, task Task, agent *eventsv1.Agent, _ *eventsv1.Work) error {
		return task.RunProgram(ctx, agent.GetCommand())
	},
}

func readCommand(value yamlfile.Value) *eventsv1.CommandAgent {
	var words []string
	for _, item := range value.Items() {
		word := item.Spelling()
		if !item.IsScalar() {
			return nil
		}
		words = append(words, word)
	}
	switch {
	case len(words) == 0 || strings.TrimSpace(words[0]) == "":
		value.Problem("the command is empty; write a shell line, or a list of a program and its arguments")
		return nil
	case value.IsList():
		return &eventsv1.CommandAgent{Argv: words}
	}
	return &eventsv1.CommandAgent{Shell: words[0]}
}

func checkCommand(command *eventsv1.CommandAgent) error {
	words := command.GetArgv()
	if command.GetShell() != "" {
		if len(words) > 0 {
			return errors.New("command has both a shell line and an argv; keep one")
		}
		words = []string{command.GetShell()}
	}
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		return errors.New("command is empty; set its shell or its argv")
	}
	return wellformed.CheckArguments("command", words...)
}
