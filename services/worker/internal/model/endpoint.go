package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
)

// patience is how long a server may say nothing. A local one is silent for
// minutes while it reads a long prompt.
const patience = 10 * time.Minute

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
	api := provider.Named(at.provider)
	if api == nil {
		return at, outage.Permanent("the model provider %q is unknown; use anthropic, or openai with a base_url", at.provider)
	}
	if at.base, at.official = api.Server(agent, getenv); at.base == nil {
		return at, outage.Permanent("the agent's base_url, or else %s, is not an HTTP address; write it like http://localhost:11434/v1", api.URLVariable)
	}
	path := api.APIPath(at.base.Path)
	if api == provider.Anthropic {
		path = strings.TrimSuffix(path, "/v1") // its SDK adds that
	}
	at.base.Path, at.base.RawPath = path+"/", ""

	if agent.GetWithoutUsualKey() && agent.GetApiKeyEnv() == "" {
		at.keyVariable = "an allowed variable that api_key_env names"
		return at, nil
	}
	if at.official && api == provider.OpenAI {
		at.organization, at.project = getenv("OPENAI_ORG_ID"), getenv("OPENAI_PROJECT_ID")
	}
	if at.key, at.keyVariable = api.Key(agent, getenv); at.key == "" && (at.official || agent.GetApiKeyEnv() != "") {
		return at, outage.Permanent("%s/%s needs an API key, and %s is not set; export it, then resume", at.provider, at.model, at.keyVariable)
	}
	return at, nil
}

// AnswerTokens returns the most tokens in one of agent's answers, or zero if that is left to the server.
func AnswerTokens(agent *eventsv1.ModelAgent) int64 {
	return cmp.Or(agent.GetMaxTokens(), min(agent.GetContextTokens()/4, defaultMaxTokens))
}

// address leaves out a login or a query, which may be secret.
func (e endpoint) address() string {
	return fmt.Sprintf("%s://%s%s", e.base.Scheme, e.base.Host, strings.TrimSuffix(e.base.Path, "/"))
}
