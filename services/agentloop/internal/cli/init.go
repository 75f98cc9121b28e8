package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/detect"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/scaffold"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

func (a *app) initCommand() *cobra.Command {
	var skills []string
	command := &cobra.Command{
		Use:   "init",
		Short: "Find an agent, and write the settings, the memory folders and the skill; overwrite nothing",
		Args:  arguments(0, 0),
		RunE:  func(command *cobra.Command, _ []string) error { return a.initialise(command.Context(), skills) },
	}
	command.Flags().StringSliceVar(&skills, "skill", nil, "also put the skill where this coding `CLI` looks for it: "+strings.Join(codingcli.Names(), ", ")+" or all")
	return command
}

func (a *app) initialise(ctx context.Context, skills []string) error {
	skillFolders, err := scaffold.SkillFolders(skills)
	if err != nil {
		return fmt.Errorf("--skill %w", err)
	}
	if err := a.project(); err != nil {
		return err
	}
	if err := a.store.Create(); err != nil {
		return err
	}
	var found detect.Findings
	if a.settings.Agents["default"] == nil {
		found = detect.Agents(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	choices := a.choices(found)
	choices.SkillFolders = skillFolders
	files, err := scaffold.Write(a.dir, choices)
	if err != nil {
		return err
	}
	var said strings.Builder
	written := slices.ContainsFunc(files, func(f scaffold.File) bool { return f.Path == scaffold.SettingsFile && f.Created })
	switch best := found.Best(); {
	case a.settings.Agents["default"] != nil:
	case best.Agent == "" || !written:
		said.WriteString("No agent is set.\n" + a.agentAdvice(found) + "\n")
	default:
		sayFound(&said, found)
		fmt.Fprintf(&said, "The default agent in agentloop.yaml is %s.\n", best.Agent)
	}
	if written && choices.TestCommand != "" {
		fmt.Fprintf(&said, "The test command is `%s`.\n", choices.TestCommand)
	}
	if a.json {
		for line := range strings.Lines(said.String()) {
			a.display.Say(strings.TrimSuffix(line, "\n"))
		}
		return a.printJSON(files)
	}
	for _, file := range files {
		if file.Created {
			fmt.Fprintln(a.out, "wrote", file.Path)
		} else {
			fmt.Fprintln(a.out, "kept ", file.Path)
		}
	}
	if said.Len() > 0 {
		fmt.Fprint(a.out, "\n"+said.String())
	}
	a.out.Next([][2]string{
		{a.command("doctor", a.etapas.Latest()), "check the set-up"},
		{a.command(`run bugfix "WHAT GOES WRONG"`, a.etapas.Latest()), "fix a bug, with proof"},
	})
	return nil
}

// choices returns what new settings would say.
func (a *app) choices(found detect.Findings) scaffold.Choices {
	choices := scaffold.Choices{Project: a.settings.Project, Found: found}
	// The file is shared, so a command that names this folder is left to be found at each run.
	if command, err := gate.DetectTestCommand(a.dir); err == nil && !strings.Contains(command, a.dir) {
		choices.TestCommand = command
	}
	return choices
}

func sayFound(out io.Writer, found detect.Findings) {
	for _, finding := range found {
		fmt.Fprintf(out, "Found %s.\n", progress.Clean(finding.String()))
	}
}

// withAgentAdvice adds what was found to a complaint that no agent is set.
func (a *app) withAgentAdvice(ctx context.Context, err error) error {
	if _, lacking := errors.AsType[pipeline.NoDefaultError](err); !lacking {
		return err
	}
	return fmt.Errorf("%w\n%s", err, a.agentAdvice(detect.Agents(ctx)))
}

// agentAdvice says how to set a default agent on this machine.
func (a *app) agentAdvice(found detect.Findings) string {
	var advice strings.Builder
	sayFound(&advice, found)
	doctor := a.command("doctor", a.etapas.Latest())
	if agent := found.Best().Agent; agent != "" {
		fmt.Fprintf(&advice, "Run `%s`, which adds this to agentloop.yaml:\n  agents:\n    default: %s", doctor, agent)
	} else {
		fmt.Fprintf(&advice, "Found nothing ready to use: %s. Then run `%s`, which writes it into agentloop.yaml.", detect.HowToGetOne, doctor)
	}
	return advice.String()
}

// testCommand returns the project's, from its settings or else from its files.
func (a *app) testCommand() (string, error) {
	if a.settings.TestCommand != "" {
		return a.settings.TestCommand, nil
	}
	return gate.DetectTestCommand(a.dir)
}
