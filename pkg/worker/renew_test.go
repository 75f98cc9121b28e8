package worker

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const testLease = 16 * time.Second

// dispatchers take calls in turn. All but the last are frozen.
type dispatchers struct {
	servicev1.DispatcherServiceClient
	frozen int32
	calls  atomic.Int32
}

func (d *dispatchers) Renew(ctx context.Context, _ *servicev1.RenewRequest, _ ...grpc.CallOption) (*servicev1.RenewResponse, error) {
	deadline, _ := ctx.Deadline()
	wait := min(testLease/4, time.Until(deadline)/2)
	if d.calls.Add(1)%(d.frozen+1) != 0 {
		wait = time.Hour
	}
	select {
	case <-time.After(wait):
		return &servicev1.RenewResponse{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestALeaseIsKeptWhileAnyDispatcherAnswers(t *testing.T) {
	const watched = 10 * testLease
	for frozen, want := range map[int32]time.Duration{0: watched, 1: watched, 3: watched, 1000: testLease} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(watched, cancel).Stop()
			began, to := time.Now(), &dispatchers{frozen: frozen}
			(&Member{dispatcher: to}).keepLease(ctx, &servicev1.Task{Lease: durationpb.New(testLease)}, began)
			if held := time.Since(began); held != want {
				t.Errorf("with %d frozen, the task was held for %s, want %s", frozen, held, want)
			}
			if calls := to.calls.Load(); frozen == 0 && calls > 41 {
				t.Errorf("a sound dispatcher got %d calls in ten leases", calls)
			}
		})
	}
}
