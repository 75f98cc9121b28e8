package agentkind

import (
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const forms = `write {model: provider/name}, {cli: claude}, {command: ./my-agent.sh} or {template: {out.md: text}}`

// source is one agent's mapping in a file.
type source struct {
	yamlfile.Fields
	// templateAt takes the place of each file's template.
	templateAt map[string]yamlfile.Position
}

// Read reads one pair of an `agents` mapping. It notes in templateAt where each
// file's template is written, and returns nil for an agent of no one kind.
func Read(pair yamlfile.Pair, templateAt map[string]yamlfile.Position) *eventsv1.Agent {
	if !pair.Value.IsMapping() {
		pair.Value.Problem("agent %s must be a mapping; %s", yamlfile.Quote(pair.Key), forms)
		return nil
	}
	k := kindWritten(pair)
	if k == nil {
		return nil
	}
	fields := pair.Value.Fields(k.keys)
	agent, network := k.read(source{fields, templateAt}), fields.Get("network")
	agent.Env, agent.Price, agent.Online = wellformed.ReadVariables(fields.Get("env")), ReadPrice(fields.Get("price")), network.Bool(false)
	if !network.Bool(true) {
		network.Problem(`an agent can only keep the network; to switch it off, write "network: false" under environment`)
	}
	return agent
}

func kindWritten(agent yamlfile.Pair) (chosen *kind) {
	name, problems := yamlfile.Quote(agent.Key), agent.Value.Problems()
	given := map[string]bool{}
	for _, field := range agent.Value.Pairs() {
		given[field.Key] = field.Value.Given()
	}
	var all []string
	for _, k := range kinds {
		switch all = wellformed.United(all, k.keys); {
		case !given[k.name()]:
		case chosen == nil:
			chosen = k
		case !slices.Contains(chosen.keys, k.name()):
			agent.Value.Problem("agent %s has both a %s and a %s; keep one", name, chosen.name(), k.name())
			return nil
		}
	}
	if before := problems.Count(); chosen == nil {
		if agent.Value.Fields(all); problems.Count() == before {
			agent.Value.Problem("agent %s has no model, cli, command or template; %s", name, forms)
		}
	}
	return chosen
}

// ReadPrice reads what a model's tokens cost. It returns nil if that is left out.
func ReadPrice(mapping yamlfile.Value) *eventsv1.Price {
	if !mapping.Given() {
		return nil
	}
	before := mapping.Problems().Count()
	fields := mapping.Fields([]string{"input", "output", "cache_read", "cache_write"})
	if (!fields.Get("input").Given() || !fields.Get("output").Given()) && mapping.Problems().Count() == before {
		mapping.Problem("a price needs input and output, in US dollars per million tokens, like {input: 3, output: 15}")
	}
	optional := func(key string) *float64 {
		if !fields.Get(key).Given() {
			return nil
		}
		return new(fields.Get(key).Number(0))
	}
	return &eventsv1.Price{
		Input: fields.Get("input").Number(0), Output: fields.Get("output").Number(0), CacheRead: optional("cache_read"), CacheWrite: optional("cache_write"),
	}
}
