package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/poolname"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// CheckGivenAgent holds an agent that came as a message to the rules of one read from a file.
func CheckGivenAgent(agent *eventsv1.Agent) (err error) {
	switch kind := agent.GetKind().(type) {
	case *eventsv1.Agent_Command:
		err = checkCommand(kind.Command)
	case *eventsv1.Agent_Model:
		err = checkModel(kind.Model)
	case *eventsv1.Agent_Cli:
		if !slices.Contains(presets, kind.Cli.GetPreset()) {
			return fmt.Errorf("cli.preset cannot be %.40q; use one of %s", kind.Cli.GetPreset(), strings.Join(presets, ", "))
		}
		err = checkArguments("cli", append([]string{kind.Cli.GetModel()}, kind.Cli.GetArgs()...)...)
	case *eventsv1.Agent_Template:
		files := kind.Template.GetFiles()
		err = cmp.Or(checkPaths("template.files", slices.Sorted(maps.Keys(files))...), checkTemplates("template.files", files))
	case *eventsv1.Agent_Outbox:
		err = cmp.Or(checkPaths("outbox.sequence", kind.Outbox.GetSequence()), checkPaths("outbox.folder", kind.Outbox.GetFolder()),
			checkTemplates("outbox.envelope", kind.Outbox.GetEnvelope()))
	case *eventsv1.Agent_Worker:
		err = poolname.Check(kind.Worker.GetPool())
	default:
		return errors.New("it has no kind; set one of model, cli, command, template, worker and outbox")
	}
	return cmp.Or(err, checkVariables("env", agent.GetEnv()...))
}

// CheckGivenEnvironment is CheckGivenAgent for an environment.
func CheckGivenEnvironment(environment *eventsv1.Environment) error {
	return cmp.Or(checkArguments("setup", environment.GetSetup()), checkPaths("share", environment.GetShare()...),
		checkPaths("cache", environment.GetCache()...), checkVariables("env", environment.GetEnv()...))
}

func checkCommand(command *eventsv1.CommandAgent) error {
	words := command.GetArgv()
	if command.GetShell() != "" {
		if len(words) > 0 {
			return errors.New("command has both a shell line and an argv; keep one")
		}
		words = []string{command.GetShell()}
	}
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		return errors.New("command is empty; set its shell or its argv")
	}
	return checkArguments("command", words...)
}

func checkModel(model *eventsv1.ModelAgent) error {
	switch {
	case !slices.Contains(providers, model.GetProvider()):
		return fmt.Errorf("model.provider cannot be %.40q; use %s", model.GetProvider(), strings.Join(providers, " or "))
	case strings.TrimSpace(model.GetName()) == "":
		return errors.New("model.name is empty; name the model")
	case model.GetWithoutTools() && len(model.GetMcp()) > 0:
		return errors.New("a model without_tools cannot call MCP servers; remove one of the two")
	}
	err := cmp.Or(checkURL("model.base_url", model.GetBaseUrl()), checkKeyVariable("model.api_key_env", model.GetApiKeyEnv()))
	for _, name := range slices.Sorted(maps.Keys(model.GetMcp())) {
		if problem := checkMCPServer(model.GetMcp()[name]); problem != nil {
			return fmt.Errorf("in model.mcp[%.40q], %w", name, problem)
		}
	}
	return err
}

func checkMCPServer(server *eventsv1.McpServer) (err error) {
	if (server.GetCommand() != nil) == (server.GetUrl() != "") {
		return errors.New("give either a command or a url")
	}
	if server.GetCommand() != nil {
		err = checkCommand(server.GetCommand())
	}
	return cmp.Or(err, checkURL("url", server.GetUrl()), checkVariables("env", server.GetEnv()...), checkKeyVariable("token_env", server.GetTokenEnv()))
}

// checkURL and checkVariables repeat nothing, since it may be a secret.
func checkURL(field, text string) error {
	parsed, err := url.Parse(text)
	if text != "" && (err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return fmt.Errorf("%s must be an http or https URL with no login in it", field)
	}
	return nil
}

func checkVariables(field string, names ...string) error {
	if slices.ContainsFunc(names, func(name string) bool { return !variableName.MatchString(name) }) {
		return fmt.Errorf("%s must hold only names of variables, like MY_API_KEY, and never their values", field)
	}
	return nil
}

func checkKeyVariable(field, name string) error {
	if name == "" {
		return nil
	}
	return checkVariables(field, name)
}

func checkArguments(field string, words ...string) error {
	if slices.ContainsFunc(words, func(word string) bool { return strings.ContainsRune(word, 0) }) {
		return fmt.Errorf("%s holds a NUL, which no program can be given; remove it", field)
	}
	return nil
}

func checkPaths(field string, paths ...string) error {
	for _, path := range paths {
		if cleaned, err := cleanPath(path); err != nil {
			return fmt.Errorf("in %s, %w", field, err)
		} else if cleaned != path {
			return fmt.Errorf("in %s, write %.200q as %.200q", field, path, cleaned)
		}
	}
	return nil
}

func checkTemplates(field string, templates map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		if text := templates[key]; render.IsTemplate(text) {
			if err := render.Check(text); err != nil {
				return fmt.Errorf("in %s[%.80q], %w", field, key, err)
			}
		}
	}
	return nil
}
