package codingcli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const claudeLogin = ".credentials.json"

var claude = preset{
	name: "claude", npmPackage: "@anthropic-ai/claude-code",
	provider: "anthropic", skills: ".claude/skills", usualLogin: ".claude/" + claudeLogin,
	signIn: "run `claude auth login` or set ANTHROPIC_API_KEY",
	keys: strings.Fields(`ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN
		CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY`),
	endpoints: strings.Fields(`ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_MODEL
		ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL
		ANTHROPIC_BEDROCK_BASE_URL AWS_REGION ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION
		ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_RESOURCE`),
	folder: claudeFolder, loginFile: claudeLogin,
	tokens:     []string{"claudeAiOauth.accessToken", "claudeAiOauth.refreshToken", "claudeAiOauth.expiresAt"},
	otherLogin: claudeOtherLogin,
	own:        []string{".claude", ".mcp.json"},
	prepare:    prepareClaude, reader: readClaude, reportsCost: true,
	allowCommands: "give the agent `args: [--allowedTools=Bash]`",
}

func claudeFolder() string { return userPath("CLAUDE_CONFIG_DIR", ".claude") }

func claudeStatePath() string {
	return filepath.Join(userPath("CLAUDE_CONFIG_DIR", ""), ".claude.json")
}

func claudeOtherLogin() string {
	// On macOS an account's tokens are in the keychain.
	if state, _ := readJSON(claudeStatePath()); state["primaryApiKey"] != nil || state["oauthAccount"] != nil && runtime.GOOS == "darwin" {
		return claudeStatePath()
	}
	path := filepath.Join(claudeFolder(), "settings.json")
	if own, _ := readJSON(path); cmp.Or(own["apiKeyHelper"] != nil, get(own, "env", "ANTHROPIC_API_KEY") != nil, get(own, "env", "ANTHROPIC_AUTH_TOKEN") != nil) {
		return path
	}
	return ""
}

func prepareClaude(h *home, _ string) ([]string, string, error) {
	own, err := readJSON(filepath.Join(claudeFolder(), "settings.json"))
	if err != nil {
		return nil, "", err
	}
	drop(own, "enabledPlugins", "extraKnownMarketplaces")
	h.writeSettings("claude/settings.json", own)
	// A running claude may be rewriting this, and little in it is needed.
	state, _ := readJSON(claudeStatePath())
	kept := settings{}
	for _, key := range []string{"oauthAccount", "primaryApiKey", "customApiKeyResponses"} {
		if state[key] != nil {
			kept[key] = state[key]
		}
	}
	h.writeSettings("claude/.claude.json", kept)

	h.set("CLAUDE_CONFIG_DIR", h.dir("claude"))
	h.set("CLAUDE_CODE_TMPDIR", h.dir("tmp"))
	if runtime.GOOS == "darwin" && !exists(filepath.Join(claudeFolder(), claudeLogin)) {
		// The keychain's entry is named after the user's folder.
		h.set("CLAUDE_SECURESTORAGE_CONFIG_DIR", os.Getenv("CLAUDE_CONFIG_DIR"))
	}
	// Its usual ten retries take minutes, even over a bad key.
	h.suggest("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_MAX_RETRIES=5")

	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config", "--permission-mode", "acceptEdits"}
	if h.confined {
		// It refuses to bypass permissions as root, but takes a list.
		args = append(args, "--allowedTools=Bash,Read,WebFetch", "--settings", `{"sandbox":{"enabled":false}}`)
	}
	return args, "claude", nil
}

type claudeEvent struct {
	Type, Subtype string
	Message       struct {
		ID      string
		Content []claudeBlock
		Usage   claudeUsage
	}
	Parent string `json:"parent_tool_use_id"`
	// Error is set on a message that the CLI made up.
	Error       string
	RetryStatus int `json:"error_status"`
	RateLimit   struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// Of the result. After an API error its subtype still says success.
	IsError    bool `json:"is_error"`
	Status     int  `json:"api_error_status"`
	Result     string
	Errors     []string
	Usage      claudeUsage
	Cost       float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		CostBasis                                                                 string
	}
}

type claudeBlock struct {
	Type, Text, Name string
	Input            settings
	// Content is text, or more blocks.
	Content json.RawMessage
}

type claudeUsage struct {
	Input   int64 `json:"input_tokens"`
	Output  int64 `json:"output_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
}

func (u claudeUsage) usage() *eventsv1.Usage {
	return &eventsv1.Usage{InputTokens: u.Input + u.Read + u.Written, OutputTokens: u.Output, CacheReadTokens: u.Read, CacheWriteTokens: u.Written}
}

func readClaude(t *transcript) func([]byte) {
	var code string
	var resets time.Time
	counted := map[string]bool{}
	return func(line []byte) {
		switch event := decode[claudeEvent](line); {
		case event.Type == "assistant" && event.Error != "":
			code = event.Error
		case event.Type == "assistant" || event.Type == "user":
			// Each block comes as a message. Their sum serves if no result does.
			if id := event.Message.ID; id != "" && !counted[id] {
				counted[id], t.usage = true, loop.AddUsage(t.usage, event.Message.Usage.usage())
			}
			showClaude(t, event)
		case event.Subtype == "api_retry":
			t.fail(trouble{message: fmt.Sprintf("the API call failed (%s) and is tried again", event.Error), status: event.RetryStatus, code: passing})
		case event.Type == "rate_limit_event":
			if resets = (time.Time{}); event.RateLimit.Status == "rejected" {
				resets = time.Unix(event.RateLimit.ResetsAt, 0)
			}
		case event.Type == "result":
			if total := claudeTotal(event); total.GetInputTokens() >= t.usage.GetInputTokens() {
				t.usage = total
			}
			if event.IsError {
				t.fail(trouble{
					message: cmp.Or(event.Result, strings.Join(event.Errors, "; "), event.Subtype), code: code + " " + event.Subtype,
					status: event.Status, retryAfter: max(time.Until(resets), 0),
				})
			} else if t.progress(); strings.TrimSpace(event.Result) != t.summary {
				t.message(event.Result)
			}
		}
	}
}

func showClaude(t *transcript, event claudeEvent) {
	for _, block := range event.Message.Content {
		switch {
		case block.Type == "tool_result":
			t.toolOutput(decode[string](block.Content))
			for _, inner := range decode[[]claudeBlock](block.Content) {
				t.toolOutput(inner.Text)
			}
		case event.Type == "user":
		case block.Type == "tool_use":
			t.tool(block.Name, block.Input)
		case event.Parent == "":
			t.message(block.Text)
		}
	}
}

// claudeTotal prefers the count by model, which includes subagents.
func claudeTotal(result claudeEvent) *eventsv1.Usage {
	var sum claudeUsage
	for _, model := range result.ModelUsage {
		sum = claudeUsage{sum.Input + model.InputTokens, sum.Output + model.OutputTokens, sum.Read + model.CacheReadInputTokens, sum.Written + model.CacheCreationInputTokens}
		if model.CostBasis == "unknown" { // It has guessed a price.
			result.Cost = 0
		}
	}
	total := cmp.Or(sum, result.Usage).usage()
	total.CostUsd = result.Cost
	return total
}
