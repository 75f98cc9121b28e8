package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write the settings, the memory folders and the skill; overwrite nothing",
		Args:  arguments(0, 0),
		RunE:  func(*cobra.Command, []string) error { return a.initialise() },
	}
}

func (a *app) initialise() error {
	if err := a.project(); err != nil {
		return err
	}
	if err := a.store.Create(); err != nil {
		return err
	}
	files, err := scaffold.Write(a.dir, a.settings.Project)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(files)
	}
	for _, file := range files {
		if file.Created {
			fmt.Fprintln(a.out, "wrote", file.Path)
		} else {
			fmt.Fprintln(a.out, "kept ", file.Path)
		}
	}
	if a.settings.Agents["default"] == nil {
		fmt.Fprintln(a.out, "\nName the program that does the work under `agents` in agentloop.yaml.")
	}
	a.out.Next([][2]string{{a.command(`run bugfix "WHAT GOES WRONG"`, a.etapas.Latest()), "fix a bug, with proof"}})
	return nil
}
