package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// firstRenewal spares a quick task any renewal, yet lets a cancel stop a slow one at once.
const firstRenewal = 25 * time.Millisecond

var errStopping = errors.New("its worker was shut down")

func (m *Member) do(working, reporting context.Context, leased *servicev1.Task, handle Handler) {
	held, lost := context.WithCancel(propagation.TraceContext{}.Extract(reporting, propagation.MapCarrier{"traceparent": leased.GetTraceparent()}))
	defer lost()
	granted := time.Now()
	renewal := time.AfterFunc(firstRenewal, func() {
		m.keepLease(held, leased, granted)
		lost()
	})
	defer renewal.Stop()

	running, stop := context.WithCancel(held)
	defer stop()
	defer context.AfterFunc(working, stop)()
	report := handle(running, leased)
	// Nothing is left for a cancel to stop, so a quick task now needs only to keep its lease.
	if renewal.Stop() {
		renewal.Reset(leased.GetLease().AsDuration() / 4)
	}
	// What a stopped agent left behind says nothing of its work.
	if running.Err() != nil {
		if !errors.Is(context.Cause(working), errStopping) {
			return
		}
		report = handedBack(errStopping, report)
	}
	m.report(held, leased, report)
}

// decline hands back a task that was never begun. Nothing renews its lease, so trying
// for longer than that would only keep a stopping worker from its exit.
func (m *Member) decline(ctx context.Context, leased *servicev1.Task, why error) {
	ctx, cancel := context.WithTimeout(ctx, leased.GetLease().AsDuration())
	defer cancel()
	m.report(ctx, leased, handedBack(why, nil))
}

func handedBack(why error, partial *servicev1.ReportRequest) *servicev1.ReportRequest {
	return fault(&servicev1.Fault{
		Kind: servicev1.FaultKind_FAULT_KIND_HANDED_BACK, Cause: why.Error(),
		Usage: usageIn(partial), Log: cmp.Or(partial.GetFault().GetLog(), partial.GetWork().GetLog()),
	})
}

func usageIn(report *servicev1.ReportRequest) *eventsv1.Usage {
	return cmp.Or(report.GetFault().GetUsage(), report.GetWork().GetUsage())
}

// report may fail: then the lease runs out, and the task comes again.
func (m *Member) report(ctx context.Context, leased *servicev1.Task, report *servicev1.ReportRequest) {
	err := m.send(ctx, leased, report)
	if err == nil || ctx.Err() != nil {
		return
	}
	slog.WarnContext(ctx, "a task's result was not accepted", "task", leased.GetId(), "error", err)
	// Otherwise the loop would blame a silent worker.
	if code := status.Code(err); code == codes.Internal || code == codes.ResourceExhausted || code == codes.InvalidArgument {
		cause := text("its result could not be sent: " + status.Convert(err).Message())
		_ = m.send(ctx, leased, fault(&servicev1.Fault{Cause: cause, Usage: usageIn(report)}))
	}
}

func (m *Member) send(ctx context.Context, leased *servicev1.Task, report *servicev1.ReportRequest) error {
	report.Token = leased.GetToken()
	return link.Hedge(ctx, leased.GetLease().AsDuration()/8, func(ctx context.Context) error {
		for {
			if _, err := m.dispatcher.Report(ctx, report); !link.Again(ctx, err) {
				return err
			}
		}
	})
}
