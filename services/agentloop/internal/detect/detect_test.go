package detect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const key = "made-up-key-for-tests"

// bareMachine empties the environment, and makes a scratch home whose bin is all of PATH.
func bareMachine(t *testing.T, files ...string) {
	t.Helper()
	home := t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	for _, name := range files {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(`{"token": "`+key+`"}`), 0o700) != nil {
			t.Fatal("cannot write ", path)
		}
	}
}

// serve answers /v1/models with list, to callers that bring wantKey.
func serve(t *testing.T, wantKey, list string) (url string, calls *atomic.Int32) {
	t.Helper()
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1); {
		case r.Method != http.MethodGet || r.URL.Path != "/v1/models":
			http.NotFound(w, r)
		case r.Header.Get("X-Api-Key")+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != wantKey:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, list)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func wantFound(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, finding := range Agents(t.Context()) {
		got = append(got, strings.TrimSpace(finding.Agent+" "+finding.String()))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestWhatIsReadyComesFirst(t *testing.T) {
	bareMachine(t, "bin/gemini", "bin/codex", ".codex/auth.json", ".claude/.credentials.json")
	t.Setenv("ANTHROPIC_API_KEY", key)
	wantFound(t,
		"{cli: codex} codex, logged in by ~/.codex/auth.json",
		"{model: anthropic/claude-sonnet-5-5} ANTHROPIC_API_KEY",
		"{cli: gemini} gemini, which does not look logged in: run `gemini` once and sign in, or set GEMINI_API_KEY")
}

func TestOllamaGivesItsCoderAndIsSentNoKey(t *testing.T) {
	bareMachine(t)
	url, _ := serve(t, "", `{"data": [{"id": "nomic-embed-text"}, {"id": "llama3:8b"}, {"id": "qwen3-coder:30b"}]}`)
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(url, "http://"))
	t.Setenv("OPENAI_API_KEY", key)
	wantFound(t, "{model: openai/gpt-6.2-sol} OPENAI_API_KEY",
		fmt.Sprintf("{model: openai/qwen3-coder:30b, base_url: %s} Ollama at %[1]s, serving qwen3-coder:30b, llama3:8b", url+"/v1"))
}

func TestAUsualPortIsAskedOnlyIfItsProgramIsInstalled(t *testing.T) {
	url, calls := serve(t, "", `{"data": [{"id": "a\n}, b: c", "max_model_len": 8192}]}`)
	usual := localServers
	t.Cleanup(func() { localServers = usual })
	localServers = []localServer{{name: "vLLM", program: "vllm", port: url[strings.LastIndex(url, ":")+1:]}}
	bareMachine(t)
	if wantFound(t); calls.Load() != 0 {
		t.Error("the port was asked")
	}
	bareMachine(t, "bin/vllm")
	wantFound(t, fmt.Sprintf(`{model: "openai/a\n}, b: c", base_url: %s, context_tokens: 8192} vLLM at %[1]s, serving "a\n}, b: c"`, url+"/v1"))
}

func TestAServerThatCannotServeGivesNoAgent(t *testing.T) {
	bareMachine(t)
	url, _ := serve(t, "", `{"object": "list", "data": null}`)
	t.Setenv("OLLAMA_HOST", url)
	wantFound(t, "Ollama at "+url+"/v1, with no model to chat with: give it one, as with `ollama pull`")
	url, _ = serve(t, "", "<html>")
	t.Setenv("OLLAMA_HOST", url)
	wantFound(t, "Ollama at "+url+"/v1, but it lists no models (HTTP 200): start it with `ollama serve`")
}

func TestABaseURLIsWrittenUnlessItHoldsASecret(t *testing.T) {
	bareMachine(t)
	url, _ := serve(t, key, `{"data": [{"id": "a"}]}`)
	t.Setenv("ANTHROPIC_API_KEY", key)
	t.Setenv("ANTHROPIC_BASE_URL", url)
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("OPENAI_BASE_URL", strings.Replace(url, "//", "//ann:hunter2@", 1)+"/v1?token=x")
	wantFound(t, fmt.Sprintf("{model: anthropic/a, base_url: %s} ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL at %[1]s, serving a", url),
		"{model: openai/a} OPENAI_API_KEY and OPENAI_BASE_URL at "+url+"/v1, serving a")
}

func TestAKeyInAnAddressIsNeitherShownNorWritten(t *testing.T) {
	bareMachine(t)
	url, _ := serve(t, key, "")
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("OPENAI_BASE_URL", url+"/"+key)
	wantFound(t, "{model: openai/gpt-6.2-sol} OPENAI_API_KEY and OPENAI_BASE_URL at "+url+
		"/[secret], but it lists no models (HTTP 404): check OPENAI_BASE_URL and OPENAI_API_KEY")
}

func TestAHostIsReadAsOllamaReadsIt(t *testing.T) {
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434/v1", "0.0.0.0": "http://127.0.0.1:11434/v1", ":1": "http://127.0.0.1:1/v1", "::1": "http://[::1]:11434/v1",
		"box": "http://box:11434/v1", "https://box/ollama/": "https://box/ollama/v1", "http://box:1/v1": "http://box:1/v1", "a b": "an address that is no URL",
	} {
		if got := (Endpoint{base: localServers[0].address(host)}).Address(); got != want {
			t.Errorf("%q: got %s, want %s", host, got, want)
		}
	}
}
