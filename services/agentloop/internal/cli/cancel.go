package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func (a *app) cancelCommand() *cobra.Command {
	var many selection
	command := &cobra.Command{
		Use:   "cancel [ID]",
		Short: "Stop a loop's agents, save its lessons and end it",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.cancel(command.Context(), args, many)
		},
	}
	many.bind(command)
	a.bindAllNamespaces(command)
	return command
}

func (a *app) cancel(ctx context.Context, args []string, many selection) error {
	loops, err := a.choose(ctx, args, many)
	if err != nil {
		return err
	}
	cancel := func(seen *servicev1.Loop) (*servicev1.Loop, error) {
		response, err := a.engine.Gateway.Cancel(ctx, &servicev1.CancelRequest{Namespace: seen.GetNamespace(), Id: seen.GetId(), By: person()})
		return response.GetLoop(), err
	}
	if many.given() {
		_, err := a.each(ctx, loops, many, cancel)
		return err
	}
	view, err := cancel(loops[0])
	if err != nil {
		return err
	}
	view, err = a.settle(ctx, view, loops[0].GetSeq(), a.display.Show)
	a.display.Close()
	if err != nil {
		return err
	}
	// A loop ends only through Compress, so it stays open if its lessons cannot be saved.
	if err = a.conclude(ctx, view, false); err == nil && view.GetStatus() == eventsv1.Status_STATUS_ESCALATED {
		return outcome(view.GetStatus())
	}
	return err
}
