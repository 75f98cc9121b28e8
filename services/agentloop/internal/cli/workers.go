package cli

import (
	"cmp"
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type poolJSON struct {
	Pool        string       `json:"pool"`
	Concurrency int32        `json:"concurrency"`
	Running     int32        `json:"running"`
	Waiting     int64        `json:"waiting"`
	Workers     []workerJSON `json:"workers"`
	Held        string       `json:"held"`
}

type workerJSON struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Concurrency int32  `json:"concurrency"`
	Running     int32  `json:"running"`
	Draining    bool   `json:"draining"`
}

func (a *app) workersCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "workers",
		Short: "List a namespace's pools, with their backlog and their workers",
		Args:  arguments(0, 0),
		RunE:  func(command *cobra.Command, _ []string) error { return a.workers(command.Context()) },
	}
}

func (a *app) workers(ctx context.Context) error {
	if err := a.needServer("workers join"); err != nil {
		return err
	}
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	listed, err := a.engine.Gateway.ListPools(ctx, &servicev1.ListPoolsRequest{})
	if err != nil {
		return err
	}
	pools := []poolJSON{}
	for _, pool := range listed.GetPools() {
		workers := []workerJSON{}
		for _, w := range pool.GetWorkers() {
			workers = append(workers, workerJSON{w.GetName(), w.GetVersion(), w.GetConcurrency(), w.GetRunning(), w.GetDraining()})
		}
		pools = append(pools, poolJSON{pool.GetName(), pool.GetConcurrency(), pool.GetRunning(), pool.GetWaiting(), workers, pool.GetHeld()})
	}
	if a.json {
		return a.printJSON(pools)
	}
	if len(pools) == 0 {
		a.display.Say(fmt.Sprintf("No worker has joined namespace %s; start one with `agentloop worker`.", a.remote.Namespace))
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, pool := range pools {
		fmt.Fprintf(table, "%s: %d running of at most %d, %d waiting, %s\n", pool.Pool, pool.Running, pool.Concurrency, pool.Waiting, progress.Count(len(pool.Workers), "worker"))
		if pool.Held != "" {
			fmt.Fprintf(table, "  held: %s\n", progress.Line(pool.Held, 300))
		}
		for _, w := range pool.Workers {
			state := map[bool]string{true: "draining", false: "ready"}[w.Draining]
			fmt.Fprintf(table, "  %s\t%s\t%d of %d\t%s\n", progress.Quote(w.Name), state, w.Running, w.Concurrency, cmp.Or(progress.Line(w.Version, 200), "-"))
		}
	}
	return table.Flush()
}
