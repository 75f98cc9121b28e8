package console

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// decision is what a person decided, and on what they saw.
type decision struct {
	ID       string `json:"id"`
	Seq      uint64 `json:"seq"`
	Stage    string `json:"stage"`
	Digest   string `json:"digest"`
	Override bool   `json:"override"`
	// Text is the hint or the reason.
	Text   string            `json:"text"`
	Budget map[string]string `json:"budget"`

	namespace, pool string
}

type deed func(context.Context, decision) (*servicev1.Loop, error)

func (c *console) acting(do deed) answerer {
	return func(ctx context.Context, r request) (any, error) {
		// A caller with no usable token is refused before its body is read.
		if _, err := c.gateway.GetCaller(ctx, &servicev1.GetCallerRequest{}); err != nil {
			return nil, err
		}
		d := decision{namespace: r.namespace}
		if err := json.NewDecoder(r.body).Decode(&d); err != nil {
			return nil, invalid("the request cannot be read: %v; a hint or a reason may have up to 1 MiB", err)
		}
		if c.Owner != nil {
			// The text is kept in the state and in cases.
			d.pool, d.Text = c.Owner.Pool, secret.Own().Text(d.Text)
		}
		view, err := do(ctx, d)
		return rowOf(view, lineLength), err
	}
}

func (c *console) moved(view *servicev1.Loop, resumed bool) *servicev1.Loop {
	if c.Owner != nil && view != nil {
		c.Owner.Moved(view, resumed)
	}
	return view
}

func (c *console) resume(ctx context.Context, d decision) (_ *servicev1.Loop, err error) {
	request := &servicev1.ResumeRequest{Namespace: d.namespace, Id: d.ID, SeenSeq: d.Seq, Feedback: d.Text, Pool: d.pool, By: c.by()}
	if len(d.Budget) > 0 {
		var budget *eventsv1.Budget
		if budget, err = pipeline.ParseBudget(d.Budget); err != nil {
			return nil, invalid("%s", strings.ReplaceAll(err.Error(), "--budget: ", ""))
		}
		request.Budget = budget
	}
	if c.Owner != nil {
		now, err := c.Owner.Settings()
		if err != nil {
			return nil, invalid("%v", err)
		}
		request.Agents, request.Environment, request.Prices = now.Agents, now.Environment, now.Prices
	}
	response, err := c.gateway.Resume(ctx, request)
	return c.moved(response.GetLoop(), true), err
}

func (c *console) approve(ctx context.Context, d decision) (*servicev1.Loop, error) {
	response, err := c.gateway.Approve(ctx, &servicev1.ApproveRequest{
		Namespace: d.namespace, Id: d.ID, Stage: d.Stage, Digest: d.Digest, Override: d.Override, Reason: d.Text, Pool: d.pool, By: c.by(),
	})
	return c.moved(response.GetLoop(), true), err
}

func (c *console) reject(ctx context.Context, d decision) (*servicev1.Loop, error) {
	response, err := c.gateway.Reject(ctx, &servicev1.RejectRequest{
		Namespace: d.namespace, Id: d.ID, Stage: d.Stage, Digest: d.Digest, SeenSeq: d.Seq, Reason: d.Text, Pool: d.pool, By: c.by(),
	})
	return c.moved(response.GetLoop(), true), err
}

func (c *console) cancel(ctx context.Context, d decision) (*servicev1.Loop, error) {
	response, err := c.gateway.Cancel(ctx, &servicev1.CancelRequest{Namespace: d.namespace, Id: d.ID, By: c.by()})
	return c.moved(response.GetLoop(), false), err
}
