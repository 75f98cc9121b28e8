package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

// slowService is how long a step may be with a service before that is worth a look.
const slowService = 10 * time.Second

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [ID]",
		Short: "Tell why a loop is slow, stuck or expensive",
		Args:  arguments(0, 1),
		RunE:  func(command *cobra.Command, args []string) error { return a.explainLoop(command.Context(), args) },
	}
}

func (a *app) explainLoop(ctx context.Context, args []string) error {
	view, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	var teller account.Teller
	err = a.watch(ctx, view.GetId(), 0, func(events []*eventsv1.Event, reached *servicev1.Loop) bool {
		for _, event := range events {
			teller.Add(event)
		}
		view = reached
		return reached == nil
	})
	if err != nil {
		return err
	}
	var pools *servicev1.ListPoolsResponse
	if a.onServer() && view.GetStatus() == eventsv1.Status_STATUS_RUNNING {
		if pools, err = a.engine.Gateway.ListPools(ctx, &servicev1.ListPoolsRequest{}); err != nil {
			_, why := explain(err)
			a.display.Warn("the pools could not be listed: " + why)
		}
	}
	told := teller.Account(view, pools, time.Now())
	if a.json {
		return a.printJSON(told)
	}
	a.out.Account(view, told)
	if view.GetWaiting() != nil {
		a.out.Next(append(a.remedies(view, told.Waiting), a.nextCommands(view, false)...))
	}
	return nil
}

// remedies returns the commands that would end, or show more of, a running loop's waits.
func (a *app) remedies(view *servicev1.Loop, waits []account.Wait) (commands [][2]string) {
	offer := func(command, does string) {
		if next := [2]string{command, does}; !slices.Contains(commands, next) {
			commands = append(commands, next)
		}
	}
	for _, wait := range waits {
		switch {
		case wait.Cause == account.Held && strings.Contains(wait.Text, "the namespace was paused"):
			offer("agentloop "+a.globals+"unpause", "hand out tasks again, with an admin's token")
		case wait.Cause == account.Held && strings.Contains(wait.Text, " was paused"):
			offer("agentloop "+a.globals+"unpause --pool "+progress.Quote(wait.Pool), "hand out tasks again, with an admin's token")
		case wait.Cause == account.Held:
			offer("agentloop "+a.globals+"usage", "see the month's spend; the cap is in the server's --config")
		case wait.Cause == account.NoWorker:
			offer("agentloop "+a.globals+"worker --pool "+progress.Quote(wait.Pool), "add a worker, with a worker's token; if some run, see their logs")
		case wait.Cause == account.WorkersBusy:
			offer("agentloop "+a.globals+"worker --pool "+progress.Quote(wait.Pool), "add a worker, with a worker's token")
		case wait.Cause == account.PoolFull:
			offer("agentloop "+a.globals+"workers", "see the pool; its concurrency is in the server's --config")
		case wait.Cause == account.Service && a.onServer() && time.Since(wait.Since) > slowService:
			offer("agentloop serve "+wait.Service, "with the other services' flags, if none is running; else see its log")
		case wait.Cause == account.Working, wait.Cause == account.BackingOff:
			offer(a.command("logs", view.GetId())+" --follow", "see what it prints")
		case wait.Cause == account.NeedsPerson && wait.Stage != "":
			offer(a.command("approve", view.GetId())+" --stage "+progress.Quote(wait.Stage), "accept the waiting work")
		}
	}
	return commands
}
