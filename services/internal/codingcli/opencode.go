package codingcli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const opencodeSignIn = "run `opencode auth login` or set a provider's key, such as ANTHROPIC_API_KEY"

var (
	opencodeKeys    = strings.Fields(`ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY OPENCODE_API_KEY`)
	opencodeConfigs = []string{"config.json", "opencode.json", "opencode.jsonc"}
	variableInText  = regexp.MustCompile(`\{env:(\w+)\}`)
)

var opencode = preset{
	name: "opencode", npmPackage: "opencode-ai", signIn: opencodeSignIn,
	provider: "opencode", anyProvider: true, skills: sharedSkills, usualLogin: ".local/share/opencode/auth.json",
	keys:      opencodeKeys,
	endpoints: []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT"},
	folder:    opencodeFolder, loginFile: "auth.json",
	tokens:     []string{"*.access", "*.refresh", "*.expires"},
	otherLogin: opencodeOtherLogin,
	own:        []string{".opencode", "opencode.json", "opencode.jsonc"},
	prepare:    prepareOpencode, reader: readOpencode, finish: finishOpencode, reportsCost: true,
	allowCommands: `set "permission": {"bash": "allow"} in opencode.json`,
}

func opencodeFolder() string {
	return filepath.Join(userPath("XDG_DATA_HOME", ".local/share"), "opencode")
}

func opencodeConfigDir() string {
	return filepath.Join(userPath("XDG_CONFIG_HOME", ".config"), "opencode")
}

func opencodeOtherLogin() string {
	for _, name := range opencodeConfigs {
		path := filepath.Join(opencodeConfigDir(), name)
		if config, _ := readJSON(path); config["provider"] != nil || config["model"] != nil {
			return path
		}
	}
	for _, variable := range []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT"} {
		if isSet(variable) {
			return variable
		}
	}
	return ""
}

func prepareOpencode(h *home, model string) ([]string, string, error) {
	if login, _ := readJSON(filepath.Join(opencodeFolder(), "auth.json")); len(login) == 0 && model == "" &&
		!slices.ContainsFunc(opencodeKeys, isSet) && opencodeOtherLogin() == "" {
		// It would send the project to a free hosted model that nobody chose.
		return nil, "", errors.New("it is not logged in, and the agent names no model; " + opencodeSignIn + ", then resume")
	}
	// These variables steer every tool that the agent runs, hence the mirrors.
	h.set("XDG_CONFIG_HOME", h.mirror("config", filepath.Dir(opencodeConfigDir()), "opencode"))
	h.set("XDG_DATA_HOME", h.mirror("data", filepath.Dir(opencodeFolder()), "opencode"))
	h.set("XDG_STATE_HOME", h.dir("state"))
	h.copy("state/opencode/model.json", filepath.Join(userPath("XDG_STATE_HOME", ".local/state"), "opencode", "model.json"))
	if models := filepath.Join(userPath("XDG_CACHE_HOME", ".cache"), "opencode", "models.json"); exists(models) {
		h.suggest("OPENCODE_MODELS_PATH=" + models)
	}
	h.mirror("config/opencode", opencodeConfigDir(),
		slices.Concat(opencodeConfigs, strings.Fields(".npmrc .gitignore node_modules package.json package-lock.json bun.lock"))...)
	// It would download its plugin kit at every start.
	h.write("config/opencode/.npmrc", []byte("offline=true\n"))
	if err := copyOpencodeConfigs(h); err != nil {
		return nil, "", err
	}
	h.suggest("OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "AWS_EC2_METADATA_DISABLED=true")

	// A title spares a model call. Some errors are explained only in its log.
	args := []string{"run", "--pure", "--format", "json", "--title", "agentloop", "--print-logs", "--log-level", "ERROR"}
	if h.confined {
		args = append(args, "--auto")
	}
	return args, "data/opencode", nil
}

// copyOpencodeConfigs copies the files that opencode merges, the last of which wins.
func copyOpencodeConfigs(h *home) error {
	providers := []any{os.Getenv("OPENCODE_CONFIG_CONTENT")}
	for i, name := range opencodeConfigs {
		path := filepath.Join(opencodeConfigDir(), name)
		config, err := readJSON(path)
		if err != nil {
			return err
		}
		h.noteSecrets(config)
		providers = append(providers, config["provider"])
		// The order of permissions matters, so each value stays as it was written.
		text, _ := os.ReadFile(path)
		text, _ = standardJSON(text)
		kept := settings{"share": "disabled", "snapshot": false}
		for key, value := range decode[map[string]json.RawMessage](text) {
			putDefault(kept, value, key)
		}
		drop(kept, "mcp", "plugin")
		if i == 0 && !h.confined {
			// It allows commands unless told, and "ask" would end the run.
			putDefault(kept, settings{"bash": "deny", "external_directory": "deny"}, "permission")
		}
		h.writeSettings("config/opencode/"+name, kept)
	}
	for _, found := range variableInText.FindAllStringSubmatch(fmt.Sprint(providers...), -1) {
		h.pass(found[1])
	}
	return nil
}

type opencodeEvent struct {
	Type string
	Part struct {
		Text, Tool string
		State      struct {
			Input         settings
			Output, Error string
		}
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message, ResponseBody string
			StatusCode            int
			IsRetryable           bool
			ResponseHeaders       map[string]string
		}
	}
}

func readOpencode(t *transcript) func([]byte) {
	return func(line []byte) {
		event := decode[opencodeEvent](line)
		switch part, data := event.Part, event.Error.Data; event.Type {
		case "text":
			t.message(part.Text)
		case "tool_use":
			t.tool(part.Tool, part.State.Input)
			t.toolOutput(cmp.Or(part.State.Output, part.State.Error))
		case "step_finish":
			tokens := part.Tokens
			t.progress()
			t.usage = loop.AddUsage(t.usage, &eventsv1.Usage{
				InputTokens: tokens.Input + tokens.Cache.Read + tokens.Cache.Write, OutputTokens: tokens.Output + tokens.Reasoning,
				CacheReadTokens: tokens.Cache.Read, CacheWriteTokens: tokens.Cache.Write, CostUsd: part.Cost,
			})
		case "error":
			met := trouble{message: cmp.Or(data.Message, event.Error.Name), code: event.Error.Name + " " + data.ResponseBody, status: data.StatusCode}
			met.retryAfter, _ = time.ParseDuration(data.ResponseHeaders["retry-after"] + "s")
			if data.IsRetryable {
				met.code += " " + passing
			}
			t.fail(met)
		}
	}
}

var opencodeLogged = regexp.MustCompile(`ref=err_\w+ error="([^"]+)`)

// finishOpencode puts the logged cause in the place of "check server logs".
func finishOpencode(t *transcript, _ *home, _ int) {
	found := opencodeLogged.FindStringSubmatch(strings.Join(t.remarks, "\n"))
	if found != nil && t.trouble != nil && strings.Contains(t.trouble.message, "server logs") {
		t.trouble.message = found[1]
	}
}
