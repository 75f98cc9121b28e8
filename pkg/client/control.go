package client

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Cancel stops a loop's agents. The loop ends a moment later, once its lessons are written.
func (c *Client) Cancel(ctx context.Context, id string) (*servicev1.Loop, error) {
	response, err := call(ctx, c.gateway.Cancel, &servicev1.CancelRequest{Namespace: c.namespace, Id: id})
	return response.GetLoop(), err
}

// Resumption is what a resumed loop is given besides fresh retries.
type Resumption struct {
	// Feedback joins that of its next tasks.
	Feedback string
	// Budget replaces the bounds that it sets.
	Budget *eventsv1.Budget
}

// Resume lets an escalated loop go on. If it has escalated again since it was seen, it stays so.
func (c *Client) Resume(ctx context.Context, seen *servicev1.Loop, with Resumption) (*servicev1.Loop, error) {
	response, err := call(ctx, c.gateway.Resume, &servicev1.ResumeRequest{
		Namespace: c.namespace, Id: seen.GetId(), SeenSeq: seen.GetSeq(), Feedback: with.Feedback, Budget: with.Budget,
	})
	return response.GetLoop(), err
}

// Verdict is a person's word on work that waits.
type Verdict struct {
	// Stage may be empty if only one waits.
	Stage string
	// Reason is recorded, and after a rejection the next attempt is told it.
	Reason string
	// By names the person. It is needed unless the server has tokens, and so records the token's name.
	By string
	// Override lets Approve accept work that its gates refused.
	Override bool
}

// Approve accepts the work that waited when the loop was seen. If that work has changed since, it fails.
func (c *Client) Approve(ctx context.Context, seen *servicev1.Loop, verdict Verdict) (*servicev1.Loop, error) {
	stage, err := judged(seen, verdict.Stage)
	if err != nil {
		return nil, err
	}
	response, err := call(ctx, c.gateway.Approve, &servicev1.ApproveRequest{
		Namespace: c.namespace, Id: seen.GetId(), Stage: stage.GetId(), Digest: stage.GetDigest(),
		Reason: verdict.Reason, By: verdict.By, Override: verdict.Override,
	})
	return response.GetLoop(), err
}

// Reject has that work done again, which spends a retry. If it has been sent back since it was seen, nothing changes.
func (c *Client) Reject(ctx context.Context, seen *servicev1.Loop, verdict Verdict) (*servicev1.Loop, error) {
	stage, err := judged(seen, verdict.Stage)
	if err != nil {
		return nil, err
	}
	response, err := call(ctx, c.gateway.Reject, &servicev1.RejectRequest{
		Namespace: c.namespace, Id: seen.GetId(), SeenSeq: seen.GetSeq(), Stage: stage.GetId(), Digest: stage.GetDigest(),
		Reason: verdict.Reason, By: verdict.By,
	})
	return response.GetLoop(), err
}

// judged returns the stage that is named, or else the only one that waits.
func judged(seen *servicev1.Loop, name string) (sole *servicev1.StageState, err error) {
	var waiting []string
	for _, stage := range seen.GetStages() {
		if stage.GetId() == name {
			return stage, nil
		}
		if stage.GetAwaitsApproval() || seen.GetEscalation() != nil && stage.GetStatus() == servicev1.StageStatus_STAGE_STATUS_FAILED {
			sole, waiting = stage, append(waiting, stage.GetId())
		}
	}
	switch {
	case len(seen.GetStages()) == 0:
		return nil, status.Errorf(codes.FailedPrecondition, "loop %q was given without its stages, as List gives it; use what Get or Wait returns", seen.GetId())
	case name != "":
		return nil, status.Errorf(codes.NotFound, "loop %q has no stage %q", seen.GetId(), name)
	case len(waiting) == 0:
		return nil, status.Errorf(codes.FailedPrecondition, "no work of loop %q waited for a verdict when it was seen; use what Wait returns", seen.GetId())
	case len(waiting) > 1:
		return nil, status.Errorf(codes.FailedPrecondition, "several stages wait (%s); name one in Verdict.Stage", strings.Join(waiting, ", "))
	}
	return sole, nil
}
