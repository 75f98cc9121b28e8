package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

func (a *app) statusCommand() *cobra.Command {
	var items bool
	command := &cobra.Command{
		Use:   "status [ID]",
		Short: "Show where a loop stands, and what it waits for",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			view, err := a.find(command.Context(), args)
			if err != nil {
				return err
			}
			if items {
				return a.statusWithItems(command.Context(), view)
			}
			if a.json {
				return a.printJSON(etapas.Of(view))
			}
			a.out.Status(view)
			a.out.Lessons(a.lessonsPlace(), view.GetCases())
			a.out.Next(a.nextCommands(view, false))
			return nil
		},
	}
	command.Flags().BoolVar(&items, "items", false, "list the items of its fan-outs")
	return command
}
