package codingcli

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const (
	geminiLogin = "oauth_creds.json"
	// geminiKeyFile holds, encrypted, a key that was typed into the CLI.
	geminiKeyFile = "gemini-credentials.json"
)

var gemini = preset{
	name: "gemini", npmPackage: "@google/gemini-cli",
	provider: "google", skills: sharedSkills, usualLogin: ".gemini/" + geminiLogin,
	signIn: "run `gemini` once and sign in, or set GEMINI_API_KEY",
	keys:   []string{"GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"},
	endpoints: strings.Fields(`GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL GOOGLE_GENAI_API_VERSION GOOGLE_GENAI_USE_GCA
		GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GEMINI_MODEL GEMINI_CLI_CUSTOM_HEADERS GEMINI_API_KEY_AUTH_MECHANISM`),
	folder: geminiFolder, loginFile: geminiLogin,
	tokens:     []string{"access_token", "refresh_token", "id_token", "expiry_date"},
	otherLogin: geminiOtherLogin,
	own:        []string{".gemini"},
	prepare:    prepareGemini, reader: readGemini, finish: finishGemini,
	allowCommands: "give the agent `args: [--allowed-tools=run_shell_command]`",
}

func geminiFolder() string { return filepath.Join(userPath("GEMINI_CLI_HOME", ""), ".gemini") }

func geminiOtherLogin() string {
	for _, name := range []string{geminiKeyFile, ".env"} {
		if path := filepath.Join(geminiFolder(), name); exists(path) {
			return path
		}
	}
	return ""
}

func prepareGemini(h *home, _ string) ([]string, string, error) {
	const dir = "gemini/.gemini"
	own, err := readJSON(filepath.Join(geminiFolder(), "settings.json"))
	if err != nil {
		return nil, "", err
	}
	drop(own, "mcpServers", "ide")
	put(own, false, "privacy", "usageStatisticsEnabled")
	put(own, false, "general", "enableAutoUpdate")
	put(own, false, "general", "checkpointing", "enabled")
	// The project's .env is the project's, and could send the key to another server.
	put(own, true, "advanced", "ignoreLocalEnv")
	// Its usual ten attempts take four minutes.
	putDefault(own, 4, "general", "maxAttempts")
	// Left to itself it refuses a key with a base URL, and overlooks a login.
	switch {
	case isSet("GOOGLE_GENAI_USE_VERTEXAI") || isSet("GOOGLE_GENAI_USE_GCA"):
	case isSet("GEMINI_API_KEY"):
		putDefault(own, "gemini-api-key", "security", "auth", "selectedType")
	case exists(filepath.Join(geminiFolder(), geminiLogin)):
		putDefault(own, "oauth-personal", "security", "auth", "selectedType")
	}
	h.writeSettings(dir+"/settings.json", own)
	policies, _ := os.ReadDir(filepath.Join(geminiFolder(), "policies"))
	names := []string{geminiKeyFile, "google_accounts.json", ".env"}
	for _, policy := range policies {
		names = append(names, "policies/"+policy.Name())
	}
	for _, name := range names {
		h.copy(filepath.Join(dir, name), filepath.Join(geminiFolder(), name))
	}

	h.set("GEMINI_CLI_HOME", h.dir("gemini"))
	h.suggest("NO_BROWSER=true", "GEMINI_CLI_NO_RELAUNCH=true")
	if !isSet("GOOGLE_GENAI_USE_VERTEXAI") {
		h.suggest("METADATA_SERVER_DETECTION=none")
	}
	mode := "auto_edit"
	if h.confined {
		mode = "yolo"
		h.set("GEMINI_SANDBOX", "false")
	}
	return []string{"--output-format", "stream-json", "--skip-trust", "--approval-mode", mode}, dir, nil
}

type geminiEvent struct {
	Type, Role, Content, Status, Output, Message string
	Tool                                         string `json:"tool_name"`
	Parameters                                   settings
	Error                                        struct{ Type, Message string }
	Stats                                        struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64
	}
}

func readGemini(t *transcript) func([]byte) {
	// A message comes in pieces, and ends with the next event of another kind.
	var message strings.Builder
	return func(line []byte) {
		event := decode[geminiEvent](line)
		if event.Type == "message" && event.Role == "assistant" {
			if t.progress(); message.Len() < maxLine {
				message.WriteString(event.Content)
			}
			return
		}
		if message.Len() > 0 {
			t.message(message.String())
			message.Reset()
		}
		switch stats := event.Stats; event.Type {
		case "tool_use":
			t.tool(event.Tool, event.Parameters)
		case "tool_result":
			t.toolOutput(cmp.Or(event.Output, event.Error.Message))
		case "error":
			t.remark([]byte("warning: " + event.Message))
		case "result":
			// Thinking is paid for as output, but is only in the total.
			t.usage = &eventsv1.Usage{InputTokens: stats.Input, OutputTokens: max(stats.Output, stats.Total-stats.Input), CacheReadTokens: stats.Cached}
			if event.Status == "error" {
				t.fail(trouble{message: cmp.Or(event.Error.Message, strings.Join(t.remarks, " ")), code: event.Error.Type})
			}
		}
	}
}

// finishGemini recovers an API error's HTTP status, which is the exit status modulo 256.
func finishGemini(t *transcript, _ *home, exitCode int) {
	const lastServerError = 529
	if t.trouble == nil || !strings.HasPrefix(t.trouble.message, "[API Error") || exitCode == 1 {
		return
	}
	for status := http.StatusBadRequest; status <= lastServerError; status++ {
		if status%256 == exitCode && exitCode != 0 {
			t.trouble.status = status
		}
	}
}
