package tenancy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/checkout"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/jsondoc"
	"github.com/agentloop-dev/agentloop/services/internal/mapping"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Trigger starts a shared pipeline for each message that it gets.
type Trigger struct {
	Name, Pipeline, Pool string
	// Subject is in NATS. Without one it is a GitHub webhook, signed with any of Secrets.
	Subject string
	Secrets []string
	mapping.Mapping
}

var (
	hookName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)
	subject  = regexp.MustCompile(`^[\w-]+(\.([\w-]+|\*))*(\.>)?$`)
	// ownSubjects are the first words of those on which agentloop and NATS speak.
	ownSubjects = []string{"loops", "timers", "namespaces", "appended", "trimmed", "cases", "outcomes", "embeddings", "books", "inbox", "outbox", "_INBOX"}
)

func checkHookName(mapping yamlfile.Value, pair yamlfile.Pair) {
	if !hookName.MatchString(pair.Key) {
		mapping.Problems().Add(pair.KeyAt, "the name %s is not usable; use up to 63 lower-case letters, digits and hyphens", yamlfile.Quote(pair.Key))
	}
}

func readTriggers(triggers yamlfile.Value, namespace *Namespace, known secrets) map[string]*Trigger {
	all := map[string]*Trigger{}
	for _, pair := range triggers.Pairs() {
		checkHookName(triggers, pair)
		fields := pair.Value.Fields([]string{"github", "nats", "when", "pipeline", "id", "goal", "inputs", "labels", "repo", "ref", "pool"})
		trigger := &Trigger{Name: pair.Key, Pipeline: fields.Get("pipeline").Word(""), Pool: fields.Get("pool").Word(Default), Mapping: readMapping(fields)}
		switch github, nats := fields.Get("github"), fields.Get("nats"); {
		case github.Given() == nats.Given():
			pair.Value.Problem("a trigger needs one source; give github: {secret: NAME} or nats: {subject: SUBJECT}")
		case github.Given():
			trigger.Secrets = known.all(github.Fields([]string{"secret"}).Get("secret"))
		default:
			trigger.Subject = readSubject(nats.Fields([]string{"subject"}).Get("subject"))
		}
		if _, declared := namespace.Pool(trigger.Pool); !declared {
			fields.Get("pool").Problem("the namespace has no pool %s; declare it under `pools`", yamlfile.Quote(trigger.Pool))
		}
		if required(fields, "pipeline: bugfix@1", "pipeline") {
			trigger.checkFit(fields, namespace)
		}
		all[pair.Key] = trigger
	}
	return all
}

// all reads one secret's name, or two while one replaces the other.
func (s secrets) all(names yamlfile.Value) (values []string) {
	for _, name := range names.Items() {
		values = append(values, s.named(name))
	}
	if len(values) == 0 {
		names.Problem("a webhook must be signed; give secret: NAME, from the namespace's `secrets`")
	}
	return values
}

func readSubject(value yamlfile.Value) string {
	text := value.Word("")
	if first, _, _ := strings.Cut(text, "."); !subject.MatchString(text) {
		value.Problem("%s is no subject for a trigger; write it like orders.created or orders.*, with no wildcard first", yamlfile.Quote(text))
	} else if slices.Contains(ownSubjects, first) {
		value.Problem("agentloop itself uses the subjects that start with %s; choose another", first)
	}
	return text
}

var variable = regexp.MustCompile(`\{\{-?\s*\.(\w+)`)

func readMapping(fields yamlfile.Fields) mapping.Mapping {
	template := func(value yamlfile.Value) string {
		text := value.Text("")
		if err := render.Check(text); err != nil {
			value.Problem("%v", err)
		} else if first := variable.FindStringSubmatchIndex(text); first != nil && first[0] == strings.Index(text, "{{") {
			if name := text[first[2]:first[3]]; !slices.Contains(mapping.Variables, name) {
				value.Problem("a trigger has no .%s; write .payload.%[1]s, or use .event or .delivery", name)
			}
		}
		return text
	}
	templates := func(value yamlfile.Value) map[string]string {
		all := map[string]string{}
		for _, pair := range value.Pairs() {
			all[pair.Key] = template(pair.Value)
		}
		return all
	}
	m := mapping.Mapping{
		ID: cmp.Or(template(fields.Get("id")), "{{.delivery}}"), Goal: template(fields.Get("goal")), Inputs: templates(fields.Get("inputs")),
		Labels: templates(fields.Get("labels")), Repository: template(fields.Get("repo")), Ref: template(fields.Get("ref")),
	}
	if when := fields.Get("when"); when.Given() {
		var err error
		if m.When, err = jsondoc.NewCondition(when.Text(""), mapping.Variables); err != nil {
			when.Problem("this is no CEL condition: %v; it may use payload, event and delivery", err)
		}
	}
	return m
}

// checkFit finds now what would fail every delivery.
func (t *Trigger) checkFit(fields yamlfile.Fields, namespace *Namespace) {
	shared, err := namespace.Shared(t.Pipeline)
	if err != nil {
		fields.Get("pipeline").Problem("%v", err)
	}
	if err != nil || shared.Parsed == nil {
		return
	}
	for _, pair := range fields.Get("inputs").Pairs() {
		if _, set := shared.Inputs[pair.Key]; set {
			pair.Value.Problem("%s sets the input %s already; remove it here", t.Pipeline, yamlfile.Quote(pair.Key))
		} else if pair.Key == gate.TestCommandInput {
			pair.Value.Problem("%s is run as a command, so no message may give it; set it under the `inputs` of %s", pair.Key, t.Pipeline)
		}
	}
	read := shared.Parsed.InputsRead(namespace.Agents)
	read[gate.TestCommandInput] = shared.Parsed.NeedsTestCommand()
	for _, name := range slices.Sorted(maps.Keys(read)) {
		_, mapped := t.Inputs[name]
		if _, set := shared.Inputs[name]; read[name] && !mapped && !set {
			fields.Get("inputs").Problem("%s needs the input %s; give it under `inputs`, here or with the pipeline", t.Pipeline, yamlfile.Quote(name))
		}
	}
	available := shared.Parsed.AgentsWith(namespace.Agents)
	for _, stage := range shared.Parsed.Spec().GetStages() {
		if available[stage.GetAgent()] == nil {
			fields.Get("pipeline").Problem("%s needs the agent %s; declare it under the namespace's `agents`", t.Pipeline, yamlfile.Quote(stage.GetAgent()))
			break
		}
	}
	switch repo, project := fields.Get("repo"), shared.Parsed.Spec().GetWorkspace() == eventsv1.Workspace_WORKSPACE_PROJECT; {
	case project && t.Repository == "":
		repo.Problem("%s works on a project; give its `repo`", t.Pipeline)
	case !project && t.Repository+t.Ref != "":
		repo.Problem("%s works on no project; remove `repo` and `ref`, or give the pipeline `workspace: project`", t.Pipeline)
	case project && !render.IsTemplate(t.Repository):
		if _, err := namespace.Repository(t.Repository); err != nil {
			repo.Problem("%v", err)
		}
	}
	if err := checkout.CheckRef(t.Ref); err != nil && !render.IsTemplate(t.Ref) {
		fields.Get("ref").Problem("%v", err)
	}
}
