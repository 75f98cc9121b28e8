package pipeline

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// ReadPrices reads the `prices` mapping of agentloop.yaml.
func ReadPrices(mapping yamlfile.Value) map[string]*eventsv1.Price {
	if !mapping.Given() {
		return nil
	}
	prices := map[string]*eventsv1.Price{}
	for _, pair := range mapping.Pairs() {
		if price := readPrice(pair.Value); price != nil {
			prices[pair.Key] = price
		}
	}
	return prices
}

func readPrice(mapping yamlfile.Value) *eventsv1.Price {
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

// ModelOf returns an agent's model as `prices` names it, or "" if it names none.
func ModelOf(agent *eventsv1.Agent) string {
	if model := agent.GetModel(); model != nil {
		return model.GetProvider() + "/" + model.GetName()
	}
	return agent.GetCli().GetModel()
}

// Priced returns a copy of agent with its own price, or else its model's.
func Priced(agent *eventsv1.Agent, prices map[string]*eventsv1.Price) *eventsv1.Agent {
	if agent = proto.CloneOf(agent); ModelOf(agent) != "" {
		agent.Price = proto.CloneOf(cmp.Or(agent.GetPrice(), prices[ModelOf(agent)], prices[agent.GetModel().GetName()]))
	}
	return agent
}
