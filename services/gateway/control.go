package gateway

import (
	"cmp"
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

func (g *gateway) Resume(ctx context.Context, request *servicev1.ResumeRequest) (*servicev1.ResumeResponse, error) {
	who, err := g.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	budget, err := admission.Raise(who.namespace, request.GetBudget(), who.Grant)
	if err != nil {
		return nil, invalid("%v", err)
	}
	resume := loop.Resume{
		Request: &eventsv1.Resumed{Pool: request.GetPool(), Feedback: request.GetFeedback(), Budget: budget, By: who.by(request)},
		Seen:    cmp.Or(request.GetSeenSeq(), state.Seq),
	}
	if state.Escalation != nil {
		project := pipeline.Request{Agents: request.GetAgents(), Environment: request.GetEnvironment(), Prices: request.GetPrices()}
		if resume.Request.Settings, err = admission.Rebind(who.namespace, state.Request, project); err != nil {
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
	by, err := g.judgeOf(ctx, request)
	if err != nil {
		return nil, err
	}
	approval := &eventsv1.StageApproved{Digest: request.GetDigest(), By: by, Reason: request.GetReason(), Override: request.GetOverride()}
	view, err := g.update(ctx, request, loop.Approve{Stage: request.GetStage(), Approval: approval, Pool: request.GetPool()})
	return &servicev1.ApproveResponse{Loop: view}, err
}

func (g *gateway) Reject(ctx context.Context, request *servicev1.RejectRequest) (*servicev1.RejectResponse, error) {
	by, err := g.judgeOf(ctx, request)
	if err != nil {
		return nil, err
	}
	rejection := &eventsv1.StageRejected{Digest: request.GetDigest(), By: by, Reason: request.GetReason()}
	view, err := g.update(ctx, request, loop.Reject{Stage: request.GetStage(), Rejection: rejection, Pool: request.GetPool(), Seen: request.GetSeenSeq()})
	return &servicev1.RejectResponse{Loop: view}, err
}

func (g *gateway) Cancel(ctx context.Context, request *servicev1.CancelRequest) (*servicev1.CancelResponse, error) {
	who, err := g.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	view, err := g.update(ctx, request, loop.Cancel{By: who.by(request)})
	return &servicev1.CancelResponse{Loop: view}, err
}
