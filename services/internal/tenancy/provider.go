package tenancy

import (
	"cmp"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
)

// providers returns the keys of Limits.TokensPerMinute.
func providers() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(provider.Names(), codingcli.Providers()))))
}

// ProviderOf returns whose tokens an agent uses, or "" if that is unknown.
func ProviderOf(agent *eventsv1.Agent) string {
	return cmp.Or(codingcli.ProviderOf(agent.GetCli()), agent.GetModel().GetProvider())
}
