package console

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	loopsPerPage = 50
	// These are in characters.
	lineLength, textLength = 200, 8000
)

// rowJSON is a loop without its stages.
type rowJSON struct {
	ID          string            `json:"id"`
	Seq         uint64            `json:"seq"`
	Goal        string            `json:"goal"`
	Pipeline    string            `json:"pipeline"`
	Labels      map[string]string `json:"labels,omitempty"`
	Status      string            `json:"status"`
	Reason      string            `json:"reason"`
	Interrupted bool              `json:"interrupted"`
	Phase       string            `json:"phase"`
	Stage       string            `json:"stage"`
	Cycle       int32             `json:"cycle"`
	Created     time.Time         `json:"created"`
	Updated     time.Time         `json:"updated"`
	Usage       account.Usage     `json:"usage"`
}

func rowOf(view *servicev1.Loop, goalLength int) rowJSON {
	return rowJSON{
		ID: view.GetId(), Seq: view.GetSeq(), Goal: clip(secret.Own().Text(view.GetGoal()), goalLength), Pipeline: view.GetPipeline(), Labels: view.GetLabels(),
		Status: etapas.Word(view.GetStatus()), Reason: etapas.Word(view.GetEscalation().GetReason()), Interrupted: view.GetInterrupted(),
		Phase: etapas.Word(view.GetPhase()), Stage: view.GetCurrentStage(), Cycle: view.GetCycle(),
		Created: view.GetCreatedAt().AsTime(), Updated: view.GetUpdatedAt().AsTime(), Usage: usageOf(view.GetUsage()),
	}
}

func usageOf(usage *eventsv1.Usage) account.Usage {
	return account.Usage{InputTokens: usage.GetInputTokens(), OutputTokens: usage.GetOutputTokens(), KnownCostUSD: usage.GetCostUsd(), UnpricedTokens: usage.GetUnpricedTokens()}
}

func (c *console) loops(ctx context.Context, r request) (any, error) {
	query, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	query.PageToken = r.Get("page")
	views, next, err := c.list(ctx, query, loopsPerPage)
	rows := []rowJSON{}
	for _, view := range views {
		rows = append(rows, rowOf(view, lineLength))
	}
	return map[string]any{"loops": rows, "next": next}, err
}

// list returns up to most loops, and the token of what follows them.
func (c *console) list(ctx context.Context, query *servicev1.ListLoopsRequest, most int) (views []*servicev1.Loop, next string, err error) {
	for {
		query.PageSize = int32(most - len(views))
		page, err := c.gateway.ListLoops(ctx, query)
		for _, view := range page.GetLoops() {
			// A goal may be a megabyte, and no list shows much of it.
			view.Goal = strings.Clone(clip(view.GetGoal(), textLength))
			views = append(views, view)
		}
		if query.PageToken = page.GetNextPageToken(); query.GetPageToken() == "" || len(views) >= most {
			return views, query.GetPageToken(), err
		}
	}
}

func filterOf(r request) (*servicev1.ListLoopsRequest, error) {
	query := &servicev1.ListLoopsRequest{Namespace: r.namespace, Pipeline: strings.TrimSpace(r.Get("pipeline")), Labels: map[string]string{}}
	if word := r.Get("status"); word != "" {
		query.Statuses = append(query.Statuses, eventsv1.Status(eventsv1.Status_value["STATUS_"+strings.ToUpper(word)]))
	}
	if word := r.Get("reason"); word != "" {
		query.Reasons = append(query.Reasons, eventsv1.Reason(eventsv1.Reason_value["REASON_"+strings.ToUpper(word)]))
	}
	for _, label := range r.Values["label"] {
		key, value, found := strings.Cut(label, "=")
		if !found {
			return nil, invalid("the label %.60q has no value; write KEY=VALUE", label)
		}
		query.Labels[strings.TrimSpace(key)] = value
	}
	for name, field := range map[string]**timestamppb.Timestamp{"since": &query.Since, "until": &query.Until} {
		if text := r.Get(name); text != "" {
			moment, err := time.Parse(time.RFC3339, text)
			if err != nil {
				return nil, invalid("%s %.60q is no time; write it like 2026-12-25T10:00:00Z", name, text)
			}
			*field = timestamppb.New(moment)
		}
	}
	return query, nil
}
