package worker

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// A call for tasks waits for a synced write, so a worker with much room makes several at once.
const tasksPerCall, callsAtOnce = 64, 8

const (
	// overdueAfter is a little longer than a dispatcher waits for a task.
	overdueAfter = 2500 * time.Millisecond
	mostOverdue  = 4
)

var errNoRoom = errors.New("it reached its worker late, when that had no room left")

// run leases tasks while taking lasts, does them while working lasts, and
// speaks of them while reporting lasts.
func (m *Member) run(taking, working, reporting context.Context, handle Handler) error {
	taking, refuse := context.WithCancelCause(taking)
	defer refuse(nil)
	working, stop := context.WithCancelCause(working)
	defer stop(nil)
	// A call in flight is left to answer, or a task that it was just given would be lost for a lease.
	leasing, stopLeasing := context.WithCancel(reporting)
	defer stopLeasing()
	defer context.AfterFunc(taking, func() { time.AfterFunc(handBackWait, stopLeasing) })()

	var running sync.WaitGroup
	slots := semaphore.NewWeighted(int64(m.config.Concurrency))
	// start takes a task for which a slot is held.
	start := func(leased *servicev1.Task) {
		if taking.Err() != nil {
			running.Go(func() { m.decline(reporting, leased, errStopping) })
			return
		}
		m.hold(leased.GetId(), true)
		running.Go(func() {
			m.do(working, reporting, leased, handle)
			m.hold(leased.GetId(), false)
			slots.Release(1)
		})
	}
	overdue := semaphore.NewWeighted(mostOverdue)
	var ask func()
	ask = func() {
		for replaced := false; !replaced && taking.Err() == nil && slots.Acquire(taking, 1) == nil; {
			room := 1
			for room < tasksPerCall && slots.TryAcquire(1) {
				room++
			}
			// A frozen dispatcher never answers, and a slow one may yet bring tasks. So an
			// overdue call goes on, but leaves its slots to a new asker.
			decided := make(chan bool, 1)
			late := time.AfterFunc(overdueAfter, func() {
				may := overdue.TryAcquire(1)
				if may {
					slots.Release(int64(room))
					running.Go(ask)
				}
				decided <- may
			})
			response, err := m.dispatcher.Lease(leasing, m.request(room))
			if replaced = !late.Stop() && <-decided; replaced {
				overdue.Release(1)
			} else {
				slots.Release(int64(room - len(response.GetTasks())))
			}
			for _, leased := range response.GetTasks() {
				if replaced && !slots.TryAcquire(1) {
					running.Go(func() { m.decline(reporting, leased, errNoRoom) })
				} else {
					start(leased)
				}
			}
			if refused(err) {
				refuse(err)
				stop(errStopping)
			} else if err != nil && !link.Again(taking, err) && taking.Err() == nil {
				slog.WarnContext(taking, "no task could be leased", "error", err)
				link.Pause(taking, time.Second)
			}
		}
	}
	for range min(callsAtOnce, 1+(m.config.Concurrency-1)/tasksPerCall) {
		running.Go(ask)
	}
	running.Wait()
	if err := context.Cause(taking); refused(err) {
		return err
	}
	return nil
}

// refused reports whether asking again is of no use.
func refused(err error) bool {
	return slices.Contains([]codes.Code{codes.Unauthenticated, codes.PermissionDenied, codes.NotFound, codes.InvalidArgument, codes.Unimplemented}, status.Code(err))
}

func (m *Member) request(room int) *servicev1.LeaseRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &servicev1.LeaseRequest{
		Namespace: m.config.Namespace, Pool: m.config.Pool, Worker: m.name,
		Holding: slices.Collect(maps.Keys(m.holding)), MaxTasks: int32(room),
	}
}

func (m *Member) hold(id string, held bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if held {
		m.holding[id] = true
	} else {
		delete(m.holding, id)
	}
}
