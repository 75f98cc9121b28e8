package settings

import (
	"strings"
	"testing"
)

func TestEmbeddings(t *testing.T) {
	env := map[string]string{"OPENAI_API_KEY": "usual", "MINE": "mine"}
	for file, want := range map[string]Embeddings{
		"{model: openai/small}":                                               {"small", "https://api.openai.com/v1", "usual", "OPENAI_API_KEY", true},
		"{model: org/m, base_url: 'http://llm:11434/'}":                       {"org/m", "http://llm:11434/v1", "usual", "OPENAI_API_KEY", false},
		"{model: m, base_url: 'http://llm/v2/embeddings', api_key_env: MINE}": {"m", "http://llm/v2", "mine", "MINE", true},
		"{model: none, base_url: 'http://llm'}":                               {},
	} {
		if got, err := Load(project(t, "embeddings: "+file), variables(env)); err != nil || got.Embeddings != want {
			t.Errorf("%s gave %+v, %v", file, got.Embeddings, err)
		}
	}
	env["AGENTLOOP_EMBEDDINGS_MODEL"], env["AGENTLOOP_EMBEDDINGS_BASE_URL"] = "other", "http://there/v1"
	if got, err := Load(project(t, "embeddings: {model: m}"), variables(env)); err != nil || got.Embeddings.Model != "other" || got.Embeddings.BaseURL != "http://there/v1" {
		t.Errorf("with variables, got %+v, %v", got.Embeddings, err)
	}
	for file, want := range map[string]string{
		"{base_url: 'http://llm'}":            "have no model",
		"{model: m, base_url: 'llm:80'}":      "is no URL",
		"{model: m, api_key_env: sk-abc-123}": "never the key itself",
	} {
		if _, err := Load(project(t, "embeddings: "+file), variables(nil)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", file, err)
		}
	}
}
