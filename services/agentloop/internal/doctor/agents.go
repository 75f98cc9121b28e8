package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/detect"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// Agents checks each of the project's agents.
func Agents(ctx context.Context, dir string, chosen settings.Settings) []Check {
	names := slices.Sorted(maps.Keys(chosen.Agents))
	exams := make([]exam, len(names))
	// A silent server holds up no other.
	var running sync.WaitGroup
	for i, name := range names {
		exams[i] = exam{name: "agent " + name, dir: dir, agent: pipeline.Priced(chosen.Agents[name], chosen.Prices)}
		running.Go(func() { exams[i].run(ctx, chosen.Environment) })
	}
	running.Wait()
	var checks []Check
	for _, e := range exams {
		checks = append(checks, e.checks...)
	}
	return checks
}

// exam gathers one agent's checks.
type exam struct {
	name, dir string
	agent     *eventsv1.Agent
	checks    []Check
}

func (e *exam) add(status Status, detail, remedy string) {
	e.checks = append(e.checks, Check{e.name, status, detail, remedy})
}

func (e *exam) run(ctx context.Context, environment *eventsv1.Environment) {
	switch kind := e.agent.GetKind().(type) {
	case *eventsv1.Agent_Cli:
		e.cli(kind.Cli.GetPreset())
		if environment.GetOffline() && !e.agent.GetOnline() {
			e.add(Problem, "the environment's network is off, so it cannot reach its model", `give the agent "network: true"`)
		}
	case *eventsv1.Agent_Model:
		e.model(ctx, kind.Model)
		e.price()
		for _, name := range slices.Sorted(maps.Keys(kind.Model.GetMcp())) {
			server := kind.Model.GetMcp()[name]
			if program := missingProgram(e.dir, programOf(server.GetCommand())); program != "" {
				e.add(Problem, fmt.Sprintf("MCP server %s needs %s", name, program), "install it, or mend the server's command")
			}
			e.variables(append(slices.Clone(server.GetEnv()), server.GetTokenEnv()))
		}
	case *eventsv1.Agent_Command:
		if program := programOf(kind.Command); missingProgram(e.dir, program) == "" {
			e.add(OK, strings.TrimSpace("the command "+program), "")
		} else if environment.GetSetup() != "" && strings.Contains(program, "/") {
			e.add(Warning, "its command needs "+missingProgram(e.dir, program), "mend the command, unless setup makes that file")
		} else {
			e.add(Problem, "its command needs "+missingProgram(e.dir, program), "install it, mend its path, or run chmod +x on it")
		}
	default:
		e.add(OK, "of the kind "+agentkind.Name(e.agent), "")
	}
	e.variables(e.agent.GetEnv())
}

func (e *exam) cli(name string) {
	for _, cli := range codingcli.Survey() {
		switch {
		case cli.Name != name:
			continue
		case cli.Path == "":
			e.add(Problem, name+" is not on PATH", cli.Install)
		case cli.Login == "":
			e.add(Warning, name+" does not look logged in", cli.SignIn)
		default:
			e.add(OK, fmt.Sprintf("%s, logged in by %s", detect.FromHome(cli.Path), detect.FromHome(cli.Login)), "")
		}
		if !cli.ReportsCost {
			e.price()
		}
	}
}

func (e *exam) model(ctx context.Context, model *eventsv1.ModelAgent) {
	at, name := detect.Locate(model), pipeline.ModelOf(e.agent)
	if !at.HasKey() && (at.Official || model.GetApiKeyEnv() != "") {
		e.add(Problem, fmt.Sprintf("%s needs a key, and %s is not set", name, at.KeyVariable), "export "+at.KeyVariable)
		return
	}
	name += " at " + at.Address()
	models, err := at.Models(ctx)
	listed := slices.ContainsFunc(models, func(m detect.Model) bool {
		return strings.TrimSuffix(m.Name, ":latest") == strings.TrimSuffix(model.GetName(), ":latest")
	})
	switch {
	case errors.Is(err, detect.ErrRefused):
		e.add(Problem, fmt.Sprintf("%s: %v", name, err), "set "+at.KeyVariable+" to a key that it accepts")
	case errors.Is(err, detect.ErrNoList):
		e.add(Warning, fmt.Sprintf("%s: %v", name, err), "check base_url, which usually ends in /v1")
	case err != nil:
		e.add(Problem, fmt.Sprintf("%s: %v", name, err), "start the server, or check base_url and your proxy")
	case len(models) == 0:
		e.add(Warning, name+": the server has no models", "give it one, as with `ollama pull`")
	case !listed && model.GetProvider() != "anthropic": // Its list leaves out aliases.
		e.add(Warning, name+": the server does not list that model", "name one of: "+detect.Names(models))
	default:
		e.add(OK, name+" answers", "")
	}
}

func (e *exam) price() {
	if price := e.agent.GetPrice(); price != nil {
		e.add(OK, fmt.Sprintf("its price is $%g in and $%g out, per million tokens", price.GetInput(), price.GetOutput()), "")
		return
	}
	e.add(Warning, "its price is unknown, so no budget in money can stop it", `give the agent "price: {input: N, output: N}", in US dollars per million tokens`)
}

func (e *exam) variables(names []string) {
	for _, name := range names {
		if name != "" && os.Getenv(name) == "" {
			e.add(Warning, name+" is named, but not set", "export "+name)
		}
	}
}
