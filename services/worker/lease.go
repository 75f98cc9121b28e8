package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

// firstRenewal spares a quick task any renewal, yet lets a cancel stop a slow one at once.
const firstRenewal = 25 * time.Millisecond

var errStopping = errors.New("its worker was shut down")

func (w *Worker) do(working, reporting context.Context, leased *servicev1.Task) {
	held, lost := context.WithCancel(reporting)
	defer lost()
	granted := time.Now()
	defer time.AfterFunc(firstRenewal, func() {
		w.keepLease(held, leased, granted)
		lost()
	}).Stop()

	running, stop := context.WithCancel(held)
	defer stop()
	defer context.AfterFunc(working, stop)()
	report := w.runner.Run(running, leased)
	w.logTask(reporting, leased, report, running.Err() != nil, time.Since(granted))
	// What a stopped agent left behind says nothing of its work.
	if running.Err() != nil {
		if !errors.Is(context.Cause(working), errStopping) {
			return
		}
		report = handedBack(report)
	}
	w.report(held, leased, report)
}

func handedBack(partial *servicev1.ReportRequest) *servicev1.ReportRequest {
	fault := &servicev1.Fault{
		Kind: servicev1.FaultKind_FAULT_KIND_HANDED_BACK, Cause: errStopping.Error(),
		Usage: cmp.Or(partial.GetFault().GetUsage(), partial.GetWork().GetUsage()), Log: cmp.Or(partial.GetFault().GetLog(), partial.GetWork().GetLog()),
	}
	return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Fault{Fault: fault}}
}

// report may fail: then the lease runs out, and the task comes again.
func (w *Worker) report(ctx context.Context, leased *servicev1.Task, report *servicev1.ReportRequest) {
	report.Token = leased.GetToken()
	for ctx.Err() == nil {
		if _, err := w.dispatcher.Report(ctx, report); !rpc.Again(ctx, err) {
			return
		}
	}
}

// keepLease returns when the task is no longer this worker's to do: it was
// withdrawn, or no renewal came in time and another worker may have it.
func (w *Worker) keepLease(ctx context.Context, leased *servicev1.Task, renewed time.Time) {
	for {
		asked := time.Now()
		inTime, cancel := context.WithDeadline(ctx, renewed.Add(leased.GetLease().AsDuration()))
		response, err := w.dispatcher.Renew(inTime, &servicev1.RenewRequest{Token: leased.GetToken()})
		if err != nil {
			select {
			case <-inTime.Done():
			case <-time.After(firstRenewal):
			}
		}
		expired := err != nil && inTime.Err() != nil
		cancel()
		if expired || response.GetWithdrawn() {
			return
		}
		if err == nil {
			renewed = asked
		}
	}
}
