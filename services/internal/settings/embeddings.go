package settings

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const openAIHost = "api.openai.com"

// Embeddings names an OpenAI-compatible endpoint. Without a Model there is none.
type Embeddings struct {
	Model, BaseURL string
	// Key is the value of KeyVariable, without which there is no use asking if NeedsKey.
	Key, KeyVariable string
	NeedsKey         bool
}

func readEmbeddings(mapping yamlfile.Value, getenv func(string) string) Embeddings {
	get := overridden(mapping.Fields([]string{"model", "base_url", "api_key_env"}), "AGENTLOOP_EMBEDDINGS_", getenv)
	model, address, variable := get("model").Word(""), wellformed.ReadURL(get("base_url")), wellformed.ReadKeyVariable(get("api_key_env"))
	if model == "" && address != "" {
		get("base_url").Problem("the embeddings have no model; set embeddings.model or AGENTLOOP_EMBEDDINGS_MODEL to one like text-embedding-3-small, or to none")
	}
	if model == "" || model == "none" {
		return Embeddings{}
	}
	base, err := url.Parse(cmp.Or(address, strings.TrimSpace(getenv("OPENAI_BASE_URL")), "https://"+openAIHost))
	if err != nil || base.Host == "" || base.User != nil {
		if address == "" {
			get("model").Problem("OPENAI_BASE_URL is no plain URL; write it, or embeddings.base_url, like http://localhost:11434/v1")
		}
		return Embeddings{}
	}
	base.Path = strings.TrimSuffix(cmp.Or(strings.TrimRight(base.Path, "/"), "/v1"), "/embeddings")
	official := strings.HasSuffix("."+strings.ToLower(base.Hostname()), "."+openAIHost)
	// The name may be written as an agent's model is.
	model = strings.TrimPrefix(model, "openai/")
	embeddings := Embeddings{Model: model, BaseURL: base.String(), KeyVariable: cmp.Or(variable, "OPENAI_API_KEY"), NeedsKey: official || variable != ""}
	embeddings.Key = strings.TrimSpace(getenv(embeddings.KeyVariable))
	return embeddings
}
