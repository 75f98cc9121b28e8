package worker

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// run leases tasks while taking lasts, does them while working lasts, and
// speaks of them while reporting lasts.
func (m *Member) run(taking, working, reporting context.Context, handle Handler) error {
	working, stop := context.WithCancelCause(working)
	defer stop(nil)
	var running sync.WaitGroup
	defer running.Wait()
	// The call in flight is left to answer, or a task that it was just given would be lost for a lease.
	leasing, stopLeasing := context.WithCancel(reporting)
	defer stopLeasing()
	defer context.AfterFunc(taking, func() { time.AfterFunc(handBackWait, stopLeasing) })()
	freed := make(chan struct{}, 1)
	for taking.Err() == nil {
		request := m.wanted()
		if request.GetMaxTasks() <= 0 {
			select {
			case <-freed:
			case <-taking.Done():
			}
			continue
		}
		response, err := m.dispatcher.Lease(leasing, request)
		for _, leased := range response.GetTasks() {
			if taking.Err() != nil {
				running.Go(func() { m.report(reporting, leased, handedBack(nil)) })
				continue
			}
			m.hold(leased.GetId(), true)
			running.Go(func() {
				m.do(working, reporting, leased, handle)
				m.hold(leased.GetId(), false)
				select {
				case freed <- struct{}{}:
				default:
				}
			})
		}
		if refused(err) {
			stop(errStopping)
			return err
		}
		if err != nil && !link.Again(taking, err) && taking.Err() == nil {
			slog.WarnContext(taking, "no task could be leased", "error", err)
			link.Pause(taking, time.Second)
		}
	}
	return nil
}

// refused reports whether asking again is of no use.
func refused(err error) bool {
	return slices.Contains([]codes.Code{codes.Unauthenticated, codes.PermissionDenied, codes.NotFound, codes.InvalidArgument, codes.Unimplemented}, status.Code(err))
}

// wanted asks for as many tasks as there is room for.
func (m *Member) wanted() *servicev1.LeaseRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &servicev1.LeaseRequest{
		Namespace: m.config.Namespace, Pool: m.config.Pool, Worker: m.name,
		Holding: slices.Collect(maps.Keys(m.holding)), MaxTasks: int32(m.config.Concurrency - len(m.holding)),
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
