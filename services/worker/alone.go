package worker

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/worker/internal/task"
)

// Alone does tasks that belong to no running loop, and so have no lease and no budget.
type Alone struct{ runner task.Runner }

// NewAlone returns an Alone. It joins no pool.
func NewAlone(config Config) *Alone {
	return &Alone{newRunner(config, &ownPermits{limiter: limits.New(nil)})}
}

// Do does one task.
func (a *Alone) Do(ctx context.Context, assigned *servicev1.Task) *servicev1.ReportRequest {
	return a.runner.Run(ctx, assigned)
}

// ownPermits answers what a running task asks of a dispatcher.
type ownPermits struct {
	servicev1.DispatcherServiceClient
	limiter *limits.Limiter
}

func (*ownPermits) Progress(context.Context, *servicev1.ProgressRequest, ...grpc.CallOption) (*servicev1.ProgressResponse, error) {
	return &servicev1.ProgressResponse{}, nil
}

func (p *ownPermits) Permit(ctx context.Context, request *servicev1.PermitRequest, _ ...grpc.CallOption) (*servicev1.PermitResponse, error) {
	now := time.Now()
	until := p.limiter.Extend(ctx, limits.Key{Name: request.GetProvider()}, limits.CoolDown{Until: now.Add(request.GetCoolDown().AsDuration())}, now).Until
	if until.IsZero() {
		return &servicev1.PermitResponse{}, nil
	}
	return &servicev1.PermitResponse{Wait: durationpb.New(until.Sub(now))}, nil
}
