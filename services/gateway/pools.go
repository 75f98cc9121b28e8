package gateway

import (
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

func (g *gateway) ListPools(ctx context.Context, request *servicev1.ListPoolsRequest) (*servicev1.ListPoolsResponse, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	pools, err := g.Log.Pools(ctx)
	if err != nil {
		return nil, err
	}
	workers, err := g.Roster.Workers(ctx, namespace)
	if err != nil {
		return nil, err
	}
	response := &servicev1.ListPoolsResponse{}
	for _, pool := range pools {
		if pool.Namespace != namespace {
			continue
		}
		load, err := g.Log.PoolLoad(ctx, pool)
		if err != nil {
			return nil, err
		}
		holds, err := g.Holds.Why(ctx, pool)
		if err != nil {
			return nil, err
		}
		paused, err := g.Holds.PausedFor(ctx, pool)
		if err != nil {
			return nil, err
		}
		if paused > g.Roster.Lag() {
			load = asWorkersTell(load, workers[pool.Name])
		}
		response.Pools = append(response.Pools, &servicev1.Pool{
			Held: strings.Join(holds, ", and "),
			Name: pool.Name, Concurrency: int32(load.Concurrency), Running: int32(load.Running), Waiting: int64(load.Waiting), Workers: workers[pool.Name],
		})
	}
	slices.SortFunc(response.GetPools(), func(a, b *servicev1.Pool) int { return strings.Compare(a.GetName(), b.GetName()) })
	return response, nil
}

// asWorkersTell moves the tasks that no worker holds from running to waiting. The queue counts
// a task that was given back as out until it is taken again, which in a paused pool is never.
func asWorkersTell(load eventlog.Load, workers []*servicev1.Worker) eventlog.Load {
	held := 0
	for _, worker := range workers {
		held += int(worker.GetRunning())
	}
	back := max(0, load.Running-held)
	load.Running, load.Waiting = load.Running-back, load.Waiting+uint64(back)
	return load
}
