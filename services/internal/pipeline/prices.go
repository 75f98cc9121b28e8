package pipeline

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// ReadPrices reads the `prices` mapping of agentloop.yaml.
func ReadPrices(mapping yamlfile.Value) map[string]*eventsv1.Price {
	if !mapping.Given() {
		return nil
	}
	prices := map[string]*eventsv1.Price{}
	for _, pair := range mapping.Pairs() {
		if price := agentkind.ReadPrice(pair.Value); price != nil {
			prices[pair.Key] = price
		}
	}
	return prices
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
