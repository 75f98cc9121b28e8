package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const agentForms = `write {model: provider/name}, {cli: claude}, {command: ./my-agent.sh} or {template: {out.md: text}}`

// ReadAgents reads an `agents` mapping, which agentloop.yaml may have too.
func ReadAgents(mapping yamlfile.Value) map[string]*eventsv1.Agent {
	agents, _ := readAgents(mapping)
	return agents
}

// readAgents also returns where each template is, by agent and path.
func readAgents(mapping yamlfile.Value) (map[string]*eventsv1.Agent, map[string]map[string]yamlfile.Position) {
	agents := map[string]*eventsv1.Agent{}
	places := map[string]map[string]yamlfile.Position{}
	for _, pair := range mapping.Pairs() {
		places[pair.Key] = map[string]yamlfile.Position{}
		agents[pair.Key] = readAgent(pair, places[pair.Key])
	}
	return agents, places
}

// agentKeys holds the keys of each form of agent, the first of which names the form.
// A cli agent may have a model, so it comes before that form.
var agentKeys = [][]string{
	{"command", "env", "network", "price"},
	{"template", "env"},
	{"outbox"},
	{"worker"},
	{"cli", "model", "args", "env", "network", "price"},
	{"model", "base_url", "api_key_env", "max_turns", "max_tokens", "context_tokens", "tools", "mcp", "env", "network", "price"},
}

func readAgent(pair yamlfile.Pair, templateAt map[string]yamlfile.Position) *eventsv1.Agent {
	name := yamlfile.Quote(pair.Key)
	if !pair.Value.IsMapping() {
		pair.Value.Problem("agent %s must be a mapping; %s", name, agentForms)
		return nil
	}
	keys := agentForm(pair)
	if keys == nil {
		return nil
	}
	fields := pair.Value.Fields(keys)
	agent := &eventsv1.Agent{
		Env: readEach(fields.Get("env"), readVariableName), Price: readPrice(fields.Get("price")), Online: fields.Get("network").Bool(false),
	}
	if network := fields.Get("network"); !network.Bool(true) {
		network.Problem(`an agent can only keep the network; to switch it off, write "network: false" under environment`)
	}
	switch value := fields.Get(keys[0]); keys[0] {
	case "command":
		agent.Kind = &eventsv1.Agent_Command{Command: readCommand(value)}
	case "template":
		agent.Kind = &eventsv1.Agent_Template{Template: readTemplateFiles(value, templateAt)}
	case "outbox":
		agent.Kind = &eventsv1.Agent_Outbox{Outbox: readOutbox(value)}
	case "worker":
		agent.Kind = &eventsv1.Agent_Worker{Worker: &eventsv1.WorkerAgent{Pool: readPool(value)}}
	case "cli":
		agent.Kind = &eventsv1.Agent_Cli{Cli: readCLI(fields)}
	default:
		agent.Kind = &eventsv1.Agent_Model{Model: readModel(fields)}
	}
	return agent
}

// agentForm returns the keys that an agent may have, or nil if it has no one form.
func agentForm(agent yamlfile.Pair) []string {
	name, problems := yamlfile.Quote(agent.Key), agent.Value.Problems()
	given := map[string]bool{}
	for _, field := range agent.Value.Pairs() {
		given[field.Key] = field.Value.Given()
	}
	var chosen []string
	for _, keys := range agentKeys {
		switch {
		case !given[keys[0]] || slices.Contains(chosen, keys[0]):
		case chosen != nil:
			agent.Value.Problem("agent %s has both a %s and a %s; keep one", name, chosen[0], keys[0])
			return nil
		default:
			chosen = keys
		}
	}
	if before := problems.Count(); chosen == nil {
		if agent.Value.Fields(united(agentKeys...)); problems.Count() == before {
			agent.Value.Problem("agent %s has no model, cli, command or template; %s", name, agentForms)
		}
	}
	return chosen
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

func readTemplateFiles(mapping yamlfile.Value, templateAt map[string]yamlfile.Position) *eventsv1.TemplateAgent {
	files := map[string]string{}
	for _, pair := range mapping.Pairs() {
		file, err := cleanPath(pair.Key)
		if err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		} else if first, taken := templateAt[file]; taken {
			mapping.Problems().Add(pair.KeyAt, "the file %s already has a template on line %d; keep one", yamlfile.Quote(file), first.Line)
		} else {
			files[file], templateAt[file] = readTemplate(pair.Value), pair.Value.At()
		}
	}
	return &eventsv1.TemplateAgent{Files: files}
}

// checkAgent refuses an agent that cannot keep to a bound pipeline's limits.
func checkAgent(spec *eventsv1.Pipeline, name string) error {
	switch agent, budget := spec.GetAgents()[name], spec.GetBudget(); {
	case spec.GetEnvironment().GetOffline() && agent.GetCli() != nil && !agent.GetOnline():
		return fmt.Errorf(`agent %q is a cli, which cannot reach its model under "network: false"; add "network: true" to it, or use a model agent`, name)
	case agent.GetWorker() != nil && spec.GetWorkspace() == eventsv1.Workspace_WORKSPACE_PROJECT:
		return fmt.Errorf(`agent %q is a worker, which gets hand-offs but no copy of the project; use a command agent, or remove "workspace: project"`, name)
	case budget.GetCostUsd() > 0 && budget.GetTokens() == 0 && agent.GetModel() != nil && agent.GetPrice() == nil:
		return fmt.Errorf(`the price of %s is unknown, so the budget's cost_usd could stop nothing; `+
			`add "price: {input: USD, output: USD}" (per million tokens) to agent %q, or tokens to the budget`, ModelOf(agent), name)
	}
	return nil
}
