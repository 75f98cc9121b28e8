package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type pauseJSON struct {
	Namespace string `json:"namespace"`
	Pool      string `json:"pool"`
	// Holds is what still keeps tasks back after an unpause.
	Holds []string `json:"holds,omitzero"`
}

func (p pauseJSON) what() string {
	if p.Pool == "" {
		return "Namespace " + p.Namespace
	}
	return fmt.Sprintf("Pool %s of namespace %s", p.Pool, p.Namespace)
}

func (a *app) pauseCommand() *cobra.Command {
	var pool, reason string
	command := &cobra.Command{
		Use:   "pause",
		Short: "Stop handing out a namespace's tasks, or one pool's",
		Long:  "Stop handing out a namespace's tasks, or one pool's. Tasks that are running go on, and new loops are accepted and wait.",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			operations, err := a.pausing(command.Context(), pool+reason)
			if err != nil {
				return err
			}
			if _, err = operations.Pause(command.Context(), &servicev1.PauseRequest{Pool: pool, Reason: reason, By: person()}); err != nil {
				return err
			}
			paused := pauseJSON{Namespace: a.remote.Namespace, Pool: pool}
			if a.json {
				return a.printJSON(paused)
			}
			fmt.Fprintf(a.out, "%s is paused. Running tasks go on; `agentloop %sworkers` counts them.\n", paused.what(), a.globals)
			return nil
		},
	}
	command.Flags().StringVar(&pool, "pool", "", "only the pool with this `name`")
	command.Flags().StringVar(&reason, "reason", "", "`text` that waiting loops show")
	return command
}

func (a *app) unpauseCommand() *cobra.Command {
	var pool string
	command := &cobra.Command{
		Use:   "unpause",
		Short: "Hand out a paused namespace's or pool's tasks again",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			operations, err := a.pausing(command.Context(), pool)
			if err != nil {
				return err
			}
			response, err := operations.Unpause(command.Context(), &servicev1.UnpauseRequest{Pool: pool, By: person()})
			if err != nil {
				return err
			}
			unpaused := pauseJSON{Namespace: a.remote.Namespace, Pool: pool, Holds: etapas.List(response.GetHolds())}
			if a.json {
				return a.printJSON(unpaused)
			}
			fmt.Fprintf(a.out, "%s is not paused.\n", unpaused.what())
			for _, hold := range unpaused.Holds {
				fmt.Fprintf(a.out, "But %s.\n", progress.Line(hold, 300))
			}
			return nil
		},
	}
	command.Flags().StringVar(&pool, "pool", "", "undo the pause of the pool with this `name`")
	return command
}

func (a *app) pausing(ctx context.Context, flags string) (servicev1.OperationsServiceClient, error) {
	if err := cmp.Or(a.needServer("pauses apply"), checkText("a flag", flags)); err != nil {
		return nil, err
	}
	return a.operations(ctx)
}
