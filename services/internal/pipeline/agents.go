package pipeline

import (
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const agentForms = `write {command: ./my-agent.sh} or {template: {out.md: text}}`

// ReadAgents reads an `agents` mapping, which agentloop.yaml may have too.
func ReadAgents(mapping yamlfile.Value) map[string]*eventsv1.Agent {
	agents, _ := readAgents(mapping)
	return agents
}

// readAgents also returns where each template is, by agent and path.
func readAgents(mapping yamlfile.Value) (map[string]*eventsv1.Agent, map[string]map[string]yamlfile.Position) {
	agents := map[string]*eventsv1.Agent{}
	places := map[string]map[string]yamlfile.Position{}
	for _, pair := range mapping.Pairs() {
		places[pair.Key] = map[string]yamlfile.Position{}
		agents[pair.Key] = readAgent(pair, places[pair.Key])
	}
	return agents, places
}

func readAgent(pair yamlfile.Pair, templateAt map[string]yamlfile.Position) *eventsv1.Agent {
	name, problems := yamlfile.Quote(pair.Key), pair.Value.Problems()
	if !pair.Value.IsMapping() {
		pair.Value.Problem("agent %s must be a mapping; %s", name, agentForms)
		return nil
	}
	for _, field := range pair.Value.Pairs() {
		if field.Key == "model" || field.Key == "cli" || field.Key == "worker" {
			problems.Add(field.KeyAt, "%s agents are not supported by this version of agentloop; %s", field.Key, agentForms)
			return nil
		}
	}
	before := problems.Count()
	fields := pair.Value.Fields([]string{"command", "template", "env"})
	agent := &eventsv1.Agent{Env: readEach(fields.Get("env"), readVariableName)}
	switch command, template := fields.Get("command"), fields.Get("template"); {
	case command.Given() && template.Given():
		pair.Value.Problem("agent %s has both a command and a template; keep one", name)
	case command.Given():
		agent.Kind = &eventsv1.Agent_Command{Command: readCommand(command)}
	case template.Given():
		agent.Kind = &eventsv1.Agent_Template{Template: readTemplateFiles(template, templateAt)}
	case problems.Count() == before:
		pair.Value.Problem("agent %s has neither a command nor a template; %s", name, agentForms)
	}
	return agent
}

func readCommand(value yamlfile.Value) *eventsv1.CommandAgent {
	var words []string
	for _, item := range value.Items() {
		word := item.Spelling()
		if !item.IsScalar() {
			return nil
		}
		words = append(words, word)
	}
	switch {
	case len(words) == 0 || strings.TrimSpace(words[0]) == "":
		value.Problem("the command is empty; write a shell line, or a list of a program and its arguments")
		return nil
	case value.IsList():
		return &eventsv1.CommandAgent{Argv: words}
	}
	return &eventsv1.CommandAgent{Shell: words[0]}
}

func readTemplateFiles(mapping yamlfile.Value, templateAt map[string]yamlfile.Position) *eventsv1.TemplateAgent {
	files := map[string]string{}
	for _, pair := range mapping.Pairs() {
		file, err := cleanPath(pair.Key)
		if err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		} else if first, taken := templateAt[file]; taken {
			mapping.Problems().Add(pair.KeyAt, "the file %s already has a template on line %d; keep one", yamlfile.Quote(file), first.Line)
		} else {
			files[file], templateAt[file] = readTemplate(pair.Value), pair.Value.At()
		}
	}
	return &eventsv1.TemplateAgent{Files: files}
}
