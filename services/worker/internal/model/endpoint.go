package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
)

const (
	providerAnthropic = "anthropic"
	providerOpenAI    = "openai"

	// patience is how long a server may say nothing. A local one is silent for
	// minutes while it reads a long prompt.
	patience = 10 * time.Minute
)

var providers = map[string]struct {
	host, urlVariable string
	keyVariables      []string
}{
	providerAnthropic: {"api.anthropic.com", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}},
	providerOpenAI:    {"api.openai.com", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}},
}

// endpoint is a model, where it is served, and how to be let in.
type endpoint struct {
	provider, model string
	base            *url.URL
	// official is the provider's own service, not a compatible server.
	official              bool
	key, keyVariable      string
	organization, project string
	// maxTokens is zero for the server's own limit.
	maxTokens int64
	patience  time.Duration
}

func locate(agent *eventsv1.ModelAgent, getenv func(string) string) (endpoint, error) {
	at := endpoint{provider: agent.GetProvider(), model: agent.GetName(), maxTokens: AnswerTokens(agent), patience: patience}
	provider, known := providers[at.provider]
	if !known {
		return at, outage.Permanent("the model provider %q is unknown; use anthropic, or openai with a base_url", at.provider)
	}
	base, err := url.Parse(cmp.Or(agent.GetBaseUrl(), strings.TrimSpace(getenv(provider.urlVariable)), "https://"+provider.host))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return at, outage.Permanent("the agent's base_url, or else %s, is not an HTTP address; write it like http://localhost:11434/v1", provider.urlVariable)
	}
	base.Path, base.RawPath = basePath(at.provider, base.Path), ""
	at.base, at.official = base, strings.HasSuffix("."+strings.ToLower(base.Hostname()), "."+provider.host)
	if at.official && at.provider == providerOpenAI {
		at.organization, at.project = getenv("OPENAI_ORG_ID"), getenv("OPENAI_PROJECT_ID")
	}

	variables := provider.keyVariables
	if agent.GetWithoutUsualKey() && agent.GetApiKeyEnv() == "" {
		at.keyVariable, at.organization, at.project = "an allowed variable that api_key_env names", "", ""
		return at, nil
	}
	if agent.GetApiKeyEnv() != "" {
		variables = []string{agent.GetApiKeyEnv()}
	}
	at.keyVariable = variables[0]
	for _, name := range variables {
		if at.key = strings.TrimSpace(getenv(name)); at.key != "" {
			at.keyVariable = name
			return at, nil
		}
	}
	if at.official || agent.GetApiKeyEnv() != "" {
		return at, outage.Permanent("%s/%s needs an API key, and %s is not set; export it, then resume", at.provider, at.model, at.keyVariable)
	}
	return at, nil
}

// AnswerTokens returns the most tokens in one of agent's answers, or zero if that is left to the server.
func AnswerTokens(agent *eventsv1.ModelAgent) int64 {
	return cmp.Or(agent.GetMaxTokens(), min(agent.GetContextTokens()/4, defaultMaxTokens))
}

// basePath returns the path that the provider's SDK expects: Anthropic's adds
// /v1 itself, and OpenAI's does not.
func basePath(provider, path string) string {
	path = strings.TrimRight(path, "/")
	if provider == providerAnthropic {
		return strings.TrimSuffix(strings.TrimSuffix(path, "/v1/messages"), "/v1") + "/"
	}
	return strings.TrimSuffix(cmp.Or(path, "/v1"), "/chat/completions") + "/"
}

// address leaves out a login or a query, which may be secret.
func (e endpoint) address() string {
	return fmt.Sprintf("%s://%s%s", e.base.Scheme, e.base.Host, strings.TrimSuffix(e.base.Path, "/"))
}
