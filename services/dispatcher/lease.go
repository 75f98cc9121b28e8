package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/assignment"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// A pull that is short also keeps an idle pool's consumer near the log's end.
	leaseWait = 2 * time.Second
	// mostTasks keeps the largest answer within what a worker accepts.
	mostTasks = 100
)

// Lease waits a short while for a task, and adds those that wait behind it.
func (s *Service) Lease(ctx context.Context, request *servicev1.LeaseRequest) (*servicev1.LeaseResponse, error) {
	if request.GetWorker() == "" || len(request.GetWorker()) > maxWorkerName {
		return nil, status.Errorf(codes.InvalidArgument, "a worker must give its name, in up to %d bytes", maxWorkerName)
	}
	queue, err := s.queue(ctx, poolOf(request))
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, leaseWait)
	defer cancel()
	taken, err := s.take(waiting, poolOf(request), queue, min(max(1, int(request.GetMaxTasks())), mostTasks))
	tasks, errs := make([]*servicev1.Task, len(taken)), make([]error, len(taken))
	var starting sync.WaitGroup
	for i, each := range taken {
		starting.Go(func() {
			// Once started, a task should reach its worker even if this server is stopping.
			tasks[i], errs[i] = s.start(context.WithoutCancel(ctx), request, each.Wake, claim{Ref: each.Ref, Step: each.Step, Lease: each.Lease, Time: queue.LeaseTime()})
			if errors.Is(errs[i], loop.ErrStale) {
				errs[i] = s.config.Log.Release(each.Lease)
			} else if errs[i] != nil {
				errs[i] = errors.Join(errs[i], s.config.Log.GiveBack(each.Lease))
			}
		})
	}
	starting.Wait()
	if tasks = slices.DeleteFunc(tasks, func(task *servicev1.Task) bool { return task == nil }); len(tasks) > 0 {
		return &servicev1.LeaseResponse{Tasks: tasks}, nil
	}
	return &servicev1.LeaseResponse{}, cmp.Or(err, cmp.Or(errs...), ctx.Err())
}

func (s *Service) start(ctx context.Context, request *servicev1.LeaseRequest, wake eventlog.Wake, held claim) (*servicev1.Task, error) {
	_, step, err := s.config.Log.Woken(ctx, wake)
	if err != nil {
		return nil, err
	}
	// A restart of NATS can deliver again a task whose worker is still at it.
	if held.Attempt = step.Attempt; step.Worker != "" && slices.Contains(request.GetHolding(), held.taskID()) {
		return nil, s.config.Log.Renew(held.Lease)
	}
	state, err := s.config.Log.Update(ctx, wake.Ref, loop.Start{Step: wake.Step, Woken: wake.Woken, Worker: request.GetWorker()})
	if err != nil {
		return nil, err
	}
	if step = state.Step(wake.Step); step == nil || step.Worker != request.GetWorker() {
		return nil, loop.ErrStale
	}
	held.Attempt = step.Attempt
	blobs := s.config.Blobs.Store(wake.Namespace)
	task, err := assignment.Of(ctx, blobs, state, step)
	if err == nil {
		task.IdempotencyKey = assignment.IdempotencyKey(wake.ID, state, step)
	}
	if err == nil && task.GetAgent().GetAgent().GetWorker() != nil {
		if failed := flatten(ctx, task); failed != nil {
			_, err = s.config.Log.Update(ctx, wake.Ref, loop.Deliver{Step: held.Step, Attempt: held.Attempt, Work: failed})
			return nil, cmp.Or(err, loop.ErrStale)
		}
	}
	if err == nil {
		err = assignment.Spill(ctx, blobs, task)
	}
	if err != nil {
		return nil, err
	}
	task.Id, task.LoopId, task.Lease = held.taskID(), wake.ID, durationpb.New(held.Time)
	task.Traceparent, task.Traced = telemetry.OfAttempt(state, step)
	task.Token, err = held.sign(s.config.Key)
	return task, err
}

// Renew extends a lease, then waits until the next renewal is due. A task that
// is withdrawn meanwhile ends the wait, so that its agent stops at once.
func (s *Service) Renew(ctx context.Context, request *servicev1.RenewRequest) (*servicev1.RenewResponse, error) {
	held, err := s.leaseOf(ctx, request)
	if err != nil {
		return nil, err
	}
	// NATS would let a worker that has lost its task renew it, so the log decides first.
	state, err := s.config.Log.Update(ctx, held.Ref, loop.Overdue{Step: held.Step, Attempt: held.Attempt})
	if err != nil && !errors.Is(err, loop.ErrStale) {
		return nil, err
	}
	withdrawn := func(state *loop.State) bool { return state.Leased(held.Step, held.Attempt) == nil }
	if !withdrawn(state) {
		if err := s.config.Log.Renew(held.Lease); err != nil {
			return nil, err
		}
		wait := held.Time / 4
		// A worker whose lease is running out needs the answer sooner.
		if deadline, ok := ctx.Deadline(); ok {
			wait = min(wait, time.Until(deadline)/2)
		}
		if state, err = s.config.Log.Await(ctx, held.Ref, nil, wait, withdrawn); err != nil {
			return nil, err
		}
	}
	return &servicev1.RenewResponse{Withdrawn: withdrawn(state)}, s.releaseIfClosed(state, held)
}

// Report records a task's result and ends its lease.
func (s *Service) Report(ctx context.Context, request *servicev1.ReportRequest) (*servicev1.ReportResponse, error) {
	held, err := s.leaseOf(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := blob.CheckInline(request); err != nil {
		return nil, err
	}
	var input loop.Input
	switch result := request.GetResult().(type) {
	case *servicev1.ReportRequest_Work:
		input = loop.Deliver{Step: held.Step, Attempt: held.Attempt, Work: result.Work}
	case *servicev1.ReportRequest_Outcome:
		input = loop.Checked{Step: held.Step, Attempt: held.Attempt, Outcome: result.Outcome}
	case *servicev1.ReportRequest_Fault:
		input = faultOf(held, result.Fault)
	default:
		return nil, status.Error(codes.InvalidArgument, "a report needs a result")
	}
	tab := s.tabOf(ctx, held)
	state, err := s.config.Log.Update(context.WithoutCancel(ctx), held.Ref, input)
	switch {
	case errors.Is(err, loop.ErrStale):
		return &servicev1.ReportResponse{}, s.releaseIfClosed(state, held)
	case err != nil:
		return nil, err
	}
	tab.charge(ctx, cmp.Or(request.GetWork().GetUsage(), request.GetFault().GetUsage()))
	return &servicev1.ReportResponse{Counted: true}, s.config.Log.Release(held.Lease)
}

func faultOf(held claim, fault *servicev1.Fault) loop.Input {
	input := loop.Fault{
		Step: held.Step, Attempt: held.Attempt, Cause: fault.GetCause(), Log: fault.GetLog(), Usage: fault.GetUsage(),
		Permanent: fault.GetKind() == servicev1.FaultKind_FAULT_KIND_PERMANENT, Lasting: fault.GetKind() == servicev1.FaultKind_FAULT_KIND_LASTING,
	}
	switch fault.GetKind() {
	case servicev1.FaultKind_FAULT_KIND_BUDGET:
		return loop.Halt(input)
	case servicev1.FaultKind_FAULT_KIND_HANDED_BACK:
		return loop.HandBack(input)
	default:
		return input
	}
}

// releaseIfClosed spares the message of an open step: it may be another attempt's lease by now.
func (s *Service) releaseIfClosed(state *loop.State, held claim) error {
	if state.Step(held.Step) != nil {
		return nil
	}
	return s.config.Log.Release(held.Lease)
}
