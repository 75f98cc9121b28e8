package worker

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// stalling answers each call with one task, but its first call for a task and its first report only after a stall.
type stalling struct {
	dispatchers
	stall           time.Duration
	leases, reports atomic.Int32
	outcomes        sync.Map
}

func (s *stalling) wait(ctx context.Context, call int32) error {
	length := time.Millisecond
	if call == 1 {
		length = s.stall
	}
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *stalling) Lease(ctx context.Context, _ *servicev1.LeaseRequest, _ ...grpc.CallOption) (*servicev1.LeaseResponse, error) {
	call := s.leases.Add(1)
	if err := s.wait(ctx, call); err != nil {
		return nil, err
	}
	id := fmt.Sprint(call)
	return &servicev1.LeaseResponse{Tasks: []*servicev1.Task{{Id: id, Token: id, Lease: durationpb.New(testLease)}}}, nil
}

func (s *stalling) Report(ctx context.Context, report *servicev1.ReportRequest, _ ...grpc.CallOption) (*servicev1.ReportResponse, error) {
	err := s.wait(ctx, s.reports.Add(1))
	if err == nil {
		s.outcomes.Store(report.GetToken(), report.GetFault().GetCause())
	}
	return &servicev1.ReportResponse{}, err
}

func TestAStalledDispatcherHoldsUpNeitherTasksNorResults(t *testing.T) {
	for stall, wantOfFirst := range map[time.Duration]any{time.Hour: nil, 10 * time.Second: errNoRoom.Error()} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(20*time.Second, cancel)
			to := &stalling{stall: stall}
			member := &Member{dispatcher: to, config: Config{Concurrency: 1}, holding: map[string]bool{}}
			var running atomic.Int32
			err := member.run(ctx, ctx, ctx, func(context.Context, *servicev1.Task) *servicev1.ReportRequest {
				if running.Add(1) > 1 {
					t.Error("two tasks ran in one slot")
				}
				time.Sleep(time.Second)
				running.Add(-1)
				return &servicev1.ReportRequest{}
			})
			time.Sleep(handBackWait)
			if first, _ := to.outcomes.Load("1"); err != nil || first != wantOfFirst {
				t.Errorf("stalled for %s: the late task ended with %v, want %v; error %v", stall, first, wantOfFirst, err)
			}
			for _, token := range []string{"2", "10"} {
				if cause, _ := to.outcomes.Load(token); cause != "" {
					t.Errorf("stalled for %s: task %s ended with %v, want a result", stall, token, cause)
				}
			}
		})
	}
}

// vanishing hands out a task, and takes no report.
type vanishing struct{ *stalling }

func (vanishing) Report(ctx context.Context, _ *servicev1.ReportRequest, _ ...grpc.CallOption) (*servicev1.ReportResponse, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestATaskThatCannotBeHandedBackDoesNotHoldUpADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taking, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		draining, end := context.WithTimeout(t.Context(), time.Hour)
		defer end()
		member := &Member{dispatcher: vanishing{&stalling{stall: 2 * time.Second}}, config: Config{Concurrency: 1}, holding: map[string]bool{}}
		err := member.run(taking, draining, draining, nil)
		if err != nil || draining.Err() != nil {
			t.Errorf("the worker waited out its drain for a task that it never began; error %v", err)
		}
		time.Sleep(handBackWait)
	})
}
