package tenancy

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// providers are the keys of Limits.TokensPerMinute.
var providers = []string{"anthropic", "openai", "google", "opencode"}

// ProviderOf returns whose tokens an agent uses, or "" if that is unknown.
func ProviderOf(agent *eventsv1.Agent) string {
	switch cli := agent.GetCli(); cli.GetPreset() {
	case "claude":
		return "anthropic"
	case "codex":
		return "openai"
	case "gemini":
		return "google"
	case "opencode":
		if provider, _, _ := strings.Cut(cli.GetModel(), "/"); slices.Contains(providers, provider) {
			return provider
		}
		return "opencode"
	}
	return agent.GetModel().GetProvider()
}
