package agentkind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// model is the built-in agent.
var model = kind{
	keys: []string{"model", "base_url", "api_key_env", "max_turns", "max_tokens", "context_tokens", "tools", "mcp", "env", "network", "price"},
	read: readModel, check: checkModel, needs: modelNeeds, fit: fitModel,
	run: func(ctx context.Context, task Task, agent *eventsv1.Agent, _ *eventsv1.Work) error {
		return task.Converse(ctx, agent.GetModel())
	},
	confine: func(agent *eventsv1.Agent, commands bool) {
		model := agent.GetModel()
		model.WithoutUsualKey, model.WithoutCommands = model.GetBaseUrl() != "", !commands
	},
}

func readModel(from source) *eventsv1.Agent {
	value := from.Get("model")
	api, name, _ := strings.Cut(value.Word(""), "/")
	api, name = strings.ToLower(strings.TrimSpace(api)), strings.TrimSpace(name)
	if provider.Named(api) == nil || name == "" {
		value.Problem("the model cannot be %s; write anthropic/NAME or openai/NAME, and for Ollama, vLLM or llama.cpp, openai/NAME with a base_url",
			yamlfile.Quote(value.Word("")))
	}
	model := &eventsv1.ModelAgent{
		Provider: api, Name: name, BaseUrl: wellformed.ReadURL(from.Get("base_url")), ApiKeyEnv: wellformed.ReadKeyVariable(from.Get("api_key_env")),
		MaxTurns:      int32(from.Get("max_turns").Int(0, 1, math.MaxInt32)),
		MaxTokens:     from.Get("max_tokens").Int(0, 1, math.MaxInt32),
		ContextTokens: from.Get("context_tokens").Int(0, 1, math.MaxInt32),
		WithoutTools:  !from.Get("tools").Bool(true),
	}
	for _, server := range from.Get("mcp").Pairs() {
		if model.Mcp == nil {
			model.Mcp = map[string]*eventsv1.McpServer{}
		}
		model.Mcp[server.Key] = readMCPServer(server)
	}
	if len(model.GetMcp()) > 0 && model.GetWithoutTools() {
		from.Get("mcp").Problem(`a model with "tools: false" cannot call MCP servers; remove one of the two`)
	}
	return &eventsv1.Agent{Kind: &eventsv1.Agent_Model{Model: model}}
}

func readMCPServer(server yamlfile.Pair) *eventsv1.McpServer {
	before := server.Value.Problems().Count()
	fields := server.Value.Fields([]string{"command", "env", "url", "token_env"})
	read := &eventsv1.McpServer{
		Url: wellformed.ReadURL(fields.Get("url")), Env: wellformed.ReadVariables(fields.Get("env")), TokenEnv: wellformed.ReadKeyVariable(fields.Get("token_env")),
	}
	if fields.Get("command").Given() {
		read.Command = readCommand(fields.Get("command"))
	}
	if fields.Get("command").Given() == fields.Get("url").Given() && server.Value.Problems().Count() == before {
		server.Value.Problem("MCP server %s needs either a command or a url", yamlfile.Quote(server.Key))
	}
	return read
}

func checkModel(agent *eventsv1.Agent) error {
	model := agent.GetModel()
	switch {
	case provider.Named(model.GetProvider()) == nil:
		return fmt.Errorf("model.provider cannot be %.40q; use %s", model.GetProvider(), strings.Join(provider.Names(), " or "))
	case strings.TrimSpace(model.GetName()) == "":
		return errors.New("model.name is empty; name the model")
	case model.GetWithoutTools() && len(model.GetMcp()) > 0:
		return errors.New("a model without_tools cannot call MCP servers; remove one of the two")
	}
	err := cmp.Or(wellformed.CheckURL("model.base_url", model.GetBaseUrl()), wellformed.CheckKeyVariable("model.api_key_env", model.GetApiKeyEnv()))
	for _, name := range slices.Sorted(maps.Keys(model.GetMcp())) {
		if problem := checkMCPServer(model.GetMcp()[name]); problem != nil {
			return fmt.Errorf("in model.mcp[%.40q], %w", name, problem)
		}
	}
	return err
}

func checkMCPServer(server *eventsv1.McpServer) (err error) {
	if (server.GetCommand() != nil) == (server.GetUrl() != "") {
		return errors.New("give either a command or a url")
	}
	if server.GetCommand() != nil {
		err = checkCommand(server.GetCommand())
	}
	return cmp.Or(err, wellformed.CheckURL("url", server.GetUrl()), wellformed.CheckVariables("env", server.GetEnv()...), wellformed.CheckKeyVariable("token_env", server.GetTokenEnv()))
}

func modelNeeds(agent *eventsv1.Agent) (needs []Need) {
	model := agent.GetModel()
	if model.GetBaseUrl() != "" {
		needs = append(needs, Need{Deed: "has a base_url", Remedy: "remove it", ModelURLs: true})
	}
	for _, name := range slices.Sorted(maps.Keys(model.GetMcp())) {
		server := model.GetMcp()[name]
		need := Need{Remedy: "remove the server", Key: fmt.Sprintf("MCP server %q", name), Variables: append([]string{server.GetTokenEnv()}, server.GetEnv()...)}
		if server.GetUrl() != "" {
			need.Deed, need.ModelURLs = "calls "+need.Key+" at a url", true
		} else {
			need.Deed, need.Commands = "starts "+need.Key+" by a command", true
		}
		needs = append(needs, need)
	}
	return append(needs, Need{Key: "api_key_env", Variables: []string{model.GetApiKeyEnv()}})
}

func fitModel(name string, spec *eventsv1.Pipeline) error {
	if agent, budget := spec.GetAgents()[name], spec.GetBudget(); budget.GetCostUsd() > 0 && budget.GetTokens() == 0 && agent.GetPrice() == nil {
		return fmt.Errorf(`the price of %s/%s is unknown, so the budget's cost_usd could stop nothing; `+
			`add "price: {input: USD, output: USD}" (per million tokens) to agent %q, or tokens to the budget`, agent.GetModel().GetProvider(), agent.GetModel().GetName(), name)
	}
	return nil
}
