package codingcli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const codexLogin = "auth.json"

var codex = preset{
	name: "codex", npmPackage: "@openai/codex",
	provider: "openai", skills: sharedSkills, usualLogin: ".codex/" + codexLogin,
	signIn:    "run `codex login` or set OPENAI_API_KEY",
	keys:      []string{"CODEX_API_KEY", "CODEX_ACCESS_TOKEN"},
	endpoints: []string{"OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_CA_CERTIFICATE", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT"},
	folder:    codexFolder, loginFile: codexLogin,
	tokens:     []string{"tokens.id_token", "tokens.access_token", "tokens.refresh_token", "last_refresh"},
	otherLogin: codexOtherLogin,
	own:        []string{".codex"},
	prepare:    prepareCodex, reader: readCodex, finish: finishCodex,
}

func codexFolder() string { return userPath("CODEX_HOME", ".codex") }

func codexOtherLogin() string {
	if config, _ := codexConfig(); config["model_provider"] != nil && config["model_provider"] != "openai" {
		return filepath.Join(codexFolder(), "config.toml")
	}
	if isSet("OPENAI_API_KEY") {
		return "OPENAI_API_KEY"
	}
	return ""
}

func codexConfig() (settings, error) {
	path, config := filepath.Join(codexFolder(), "config.toml"), settings{}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if bad, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &config)); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("%s:%d is not valid TOML; mend it", path, line)
	}
	return config, nil
}

func prepareCodex(h *home, _ string) ([]string, string, error) {
	config, err := codexConfig()
	if err != nil {
		return nil, "", err
	}
	drop(config, "mcp_servers", "plugins", "marketplaces", "notify", "projects", "sqlite_home", "log_dir")
	// A login shell would reset PATH, and lose the user's toolchains.
	for off := range strings.FieldsSeq(`allow_login_shell check_for_update_on_startup analytics.enabled feedback.enabled
		features.plugins features.apps features.unbounded_connection_retries`) {
		put(config, false, strings.Split(off, ".")...)
	}
	config["approval_policy"], config["cli_auth_credentials_store"] = "never", "file"
	providers, _ := config["model_providers"].(settings)
	for _, path := range matches(providers, "*.env_key") {
		h.pass(fmt.Sprint(get(providers, path...)))
	}
	// It reads neither of OpenAI's usual variables. A login's tokens must not
	// go to a server that was named for a key.
	if isSet("CODEX_API_KEY") || !exists(filepath.Join(codexFolder(), codexLogin)) {
		if key := os.Getenv("OPENAI_API_KEY"); key != "" {
			h.suggest("CODEX_API_KEY=" + key)
		}
		if url := os.Getenv("OPENAI_BASE_URL"); url != "" {
			putDefault(config, url, "openai_base_url")
		}
	}
	text, err := toml.Marshal(config)
	h.noteSecrets(config)
	h.write("codex/config.toml", text)
	for _, pattern := range []string{"*.config.toml", "rules/*.rules"} {
		names, _ := fs.Glob(os.DirFS(codexFolder()), pattern) // the patterns are constants
		for _, name := range names {
			h.copy("codex/"+name, filepath.Join(codexFolder(), name))
		}
	}
	h.set("CODEX_HOME", h.dir("codex"))
	// It will not set up apply_patch in a home that lies inside TMPDIR.
	h.set("TMPDIR", h.dir("tmp"))

	mode := "workspace-write"
	if h.confined { // Its own sandbox cannot start inside another.
		mode = "danger-full-access"
	}
	return []string{"exec", "--json", "--skip-git-repo-check", "--sandbox", mode}, "codex", err
}

type codexEvent struct {
	Type, Message string
	Error         struct{ Message string }
	Usage         codexUsage
	Item          struct {
		Type, Text, Message, Command, Query, Tool string
		Output                                    string `json:"aggregated_output"`
		Changes                                   []struct{ Path, Kind string }
	}
}

type codexUsage struct {
	Input   int64 `json:"input_tokens"`
	Output  int64 `json:"output_tokens"`
	Read    int64 `json:"cached_input_tokens"`
	Written int64 `json:"cache_write_input_tokens"`
}

func (u codexUsage) usage() *eventsv1.Usage {
	return &eventsv1.Usage{InputTokens: u.Input, OutputTokens: u.Output, CacheReadTokens: u.Read, CacheWriteTokens: u.Written}
}

func readCodex(t *transcript) func([]byte) {
	return func(line []byte) {
		event := decode[codexEvent](line)
		switch item := event.Item; strings.TrimSpace(event.Type + " " + item.Type) {
		case "item.started command_execution":
			t.tool("shell", settings{"command": item.Command})
		case "item.completed command_execution":
			t.toolOutput(item.Output)
		case "item.completed file_change":
			for _, change := range item.Changes {
				t.tool(change.Kind, settings{"path": change.Path})
			}
		case "item.started mcp_tool_call":
			t.tool(item.Tool, nil)
		case "item.completed web_search":
			t.tool("search", settings{"query": item.Query})
		case "item.completed agent_message":
			t.message(item.Text)
		case "item.completed reasoning":
			t.progress()
		case "item.completed error":
			t.say("warning: " + item.Message)
		case "error", "turn.failed":
			met := trouble{message: cmp.Or(event.Message, event.Error.Message)}
			// What it thought worth retrying is an outage, whatever its last words are.
			if strings.HasPrefix(met.message, "Reconnecting") || t.trouble != nil && t.trouble.code == passing {
				met.code = passing
			}
			t.fail(met)
		case "turn.completed":
			t.progress()
			t.usage = loop.AddUsage(t.usage, event.Usage.usage())
		}
	}
}

// finishCodex counts a turn that failed or was stopped, whose tokens are only in the session's file.
func finishCodex(t *transcript, h *home, _ int) {
	if t.usage != nil {
		return
	}
	const maxSession = 256 << 20
	type info struct {
		Total codexUsage `json:"total_token_usage"`
	}
	names, _ := fs.Glob(plainFS{h.root}, "codex/sessions/*/*/*/*.jsonl") // the pattern is a constant
	for _, name := range names {
		file, err := plainFS{h.root}.Open(name)
		if err != nil {
			continue
		}
		var total codexUsage
		_, _ = io.CopyN(&lineWriter{mu: &t.mu, read: func(line []byte) {
			total = cmp.Or(decode[struct{ Payload struct{ Info info } }](line).Payload.Info.Total, total)
		}}, file, maxSession)
		_ = file.Close()
		t.usage = loop.AddUsage(t.usage, total.usage())
	}
}
