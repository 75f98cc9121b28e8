package pipeline

import (
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var (
	providers = []string{"anthropic", "openai"}
	presets   = []string{"claude", "codex", "gemini", "opencode"}
)

func readModel(fields yamlfile.Fields) *eventsv1.ModelAgent {
	value := fields.Get("model")
	provider, name, _ := strings.Cut(value.Word(""), "/")
	provider, name = strings.ToLower(strings.TrimSpace(provider)), strings.TrimSpace(name)
	if !slices.Contains(providers, provider) || name == "" {
		value.Problem("the model cannot be %s; write anthropic/NAME or openai/NAME, and for Ollama, vLLM or llama.cpp, openai/NAME with a base_url",
			yamlfile.Quote(value.Word("")))
	}
	model := &eventsv1.ModelAgent{
		Provider: provider, Name: name, BaseUrl: ReadURL(fields.Get("base_url")), ApiKeyEnv: ReadKeyVariable(fields.Get("api_key_env")),
		MaxTurns:      int32(fields.Get("max_turns").Int(0, 1, math.MaxInt32)),
		MaxTokens:     fields.Get("max_tokens").Int(0, 1, math.MaxInt32),
		ContextTokens: fields.Get("context_tokens").Int(0, 1, math.MaxInt32),
		WithoutTools:  !fields.Get("tools").Bool(true),
	}
	for _, server := range fields.Get("mcp").Pairs() {
		if model.Mcp == nil {
			model.Mcp = map[string]*eventsv1.McpServer{}
		}
		model.Mcp[server.Key] = readMCPServer(server)
	}
	if len(model.GetMcp()) > 0 && model.GetWithoutTools() {
		fields.Get("mcp").Problem(`a model with "tools: false" cannot call MCP servers; remove one of the two`)
	}
	return model
}

func readMCPServer(server yamlfile.Pair) *eventsv1.McpServer {
	before := server.Value.Problems().Count()
	fields := server.Value.Fields([]string{"command", "env", "url", "token_env"})
	read := &eventsv1.McpServer{
		Url: ReadURL(fields.Get("url")), Env: readEach(fields.Get("env"), readVariableName), TokenEnv: ReadKeyVariable(fields.Get("token_env")),
	}
	if fields.Get("command").Given() {
		read.Command = readCommand(fields.Get("command"))
	}
	if fields.Get("command").Given() == fields.Get("url").Given() && server.Value.Problems().Count() == before {
		server.Value.Problem("MCP server %s needs either a command or a url", yamlfile.Quote(server.Key))
	}
	return read
}

func readCLI(fields yamlfile.Fields) *eventsv1.CliAgent {
	agent := &eventsv1.CliAgent{Preset: fields.Get("cli").Choice(presets...), Model: fields.Get("model").Word("")}
	for _, argument := range fields.Get("args").Items() {
		agent.Args = append(agent.Args, argument.Spelling())
	}
	return agent
}

// ReadURL refuses a login, since a pipeline is stored in the log.
// ReadURL reads an HTTP address that holds no login.
func ReadURL(value yamlfile.Value) string {
	text := value.Word("")
	switch parsed, err := url.Parse(text); {
	case text == "":
	case strings.Contains(text, "@") && (err != nil || parsed.Host == "" || parsed.User != nil):
		value.Problem("the URL holds a login, which would be stored with the loop; put the key in a variable instead")
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		value.Problem("%s is no URL; write one like http://localhost:11434/v1", yamlfile.Quote(text))
	}
	return text
}

// ReadKeyVariable does not repeat a bad name, which may be the key itself.
func ReadKeyVariable(value yamlfile.Value) string {
	name := value.Word("")
	if name != "" && !variableName.MatchString(name) {
		value.Problem("write the name of the variable that holds the key, like MY_API_KEY, with no $ and never the key itself")
	}
	return name
}
