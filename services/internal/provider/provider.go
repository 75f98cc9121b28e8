// Package provider knows the providers of models: where an agent's calls go, and with which key.
package provider

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Provider is an API that the built-in agent speaks, and the service that it comes from.
type Provider struct {
	Name, Host string
	// URLVariable may name another server. KeyVariables are in order of preference.
	URLVariable  string
	KeyVariables []string
	// Model is the one to start with.
	Model string
}

// The providers.
var (
	Anthropic = &Provider{"anthropic", "api.anthropic.com", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}, "claude-sonnet-5-5"}
	OpenAI    = &Provider{"openai", "api.openai.com", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}, "gpt-6.2-sol"}
	All       = []*Provider{Anthropic, OpenAI}
)

// Names returns those that a model agent may give.
func Names() (names []string) {
	for _, p := range All {
		names = append(names, p.Name)
	}
	return names
}

// Named returns nil if there is no such provider.
func Named(name string) *Provider {
	if i := slices.Index(Names(), name); i >= 0 {
		return All[i]
	}
	return nil
}

// Server returns where an agent calls, or nil if that is no HTTP address, and
// whether it is the provider's own service and not a compatible one.
func (p *Provider) Server(agent *eventsv1.ModelAgent, getenv func(string) string) (base *url.URL, official bool) {
	base, err := url.Parse(cmp.Or(agent.GetBaseUrl(), strings.TrimSpace(getenv(p.URLVariable)), "https://"+p.Host))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, false
	}
	return base, strings.HasSuffix("."+strings.ToLower(base.Hostname()), "."+p.Host)
}

// Key returns an agent's key and its variable, or else "" and the variable to set.
func (p *Provider) Key(agent *eventsv1.ModelAgent, getenv func(string) string) (key, variable string) {
	variables := p.KeyVariables
	if agent.GetApiKeyEnv() != "" {
		variables = []string{agent.GetApiKeyEnv()}
	}
	for _, name := range variables {
		if key := strings.TrimSpace(getenv(name)); key != "" {
			return key, name
		}
	}
	return "", variables[0]
}

// APIPath returns the path under which a server has /models and the rest, however much of it was written.
func (p *Provider) APIPath(written string) string {
	path := strings.TrimRight(written, "/")
	if p == Anthropic {
		return strings.TrimSuffix(strings.TrimSuffix(path, "/v1/messages"), "/v1") + "/v1"
	}
	return strings.TrimSuffix(cmp.Or(path, "/v1"), "/chat/completions")
}
