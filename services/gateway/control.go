package gateway

import (
	"cmp"
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

func (g *gateway) Resume(ctx context.Context, request *servicev1.ResumeRequest) (*servicev1.ResumeResponse, error) {
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	resume := loop.Resume{
		Request: &eventsv1.Resumed{Pool: poolOf(request), Feedback: request.GetFeedback(), Budget: request.GetBudget(), By: request.GetBy()},
		Seen:    cmp.Or(request.GetSeenSeq(), state.Seq),
	}
	if state.Escalation != nil {
		project := pipeline.Request{Agents: pipeline.FromProject(request.GetAgents()), Environment: request.GetEnvironment(), Prices: request.GetPrices()}
		if resume.Request.Settings, err = pipeline.Rebind(state.Request, project); err != nil {
			return nil, invalid("%v", err)
		}
	}
	if g.interrupted(ref, state) {
		resume.Orphaned = state.Pool
	}
	view, err := g.update(ctx, request, resume)
	return &servicev1.ResumeResponse{Loop: view}, err
}

func (g *gateway) Approve(ctx context.Context, request *servicev1.ApproveRequest) (*servicev1.ApproveResponse, error) {
	if request.GetBy() == "" {
		return nil, invalid("an approval must say who gives it")
	}
	approval := &eventsv1.StageApproved{Digest: request.GetDigest(), By: request.GetBy(), Reason: request.GetReason(), Override: request.GetOverride()}
	view, err := g.update(ctx, request, loop.Approve{Stage: request.GetStage(), Approval: approval, Pool: poolOf(request)})
	return &servicev1.ApproveResponse{Loop: view}, err
}

func (g *gateway) Reject(ctx context.Context, request *servicev1.RejectRequest) (*servicev1.RejectResponse, error) {
	if request.GetBy() == "" {
		return nil, invalid("a rejection must say who gives it")
	}
	rejection := &eventsv1.StageRejected{Digest: request.GetDigest(), By: request.GetBy(), Reason: request.GetReason()}
	view, err := g.update(ctx, request, loop.Reject{Stage: request.GetStage(), Rejection: rejection, Pool: poolOf(request)})
	return &servicev1.RejectResponse{Loop: view}, err
}

func (g *gateway) Cancel(ctx context.Context, request *servicev1.CancelRequest) (*servicev1.CancelResponse, error) {
	view, err := g.update(ctx, request, loop.Cancel{By: request.GetBy()})
	return &servicev1.CancelResponse{Loop: view}, err
}
