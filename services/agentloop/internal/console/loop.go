package console

import (
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

type loopJSON struct {
	rowJSON
	Detail   string          `json:"detail"`
	TraceID  string          `json:"trace_id"`
	TraceURL string          `json:"trace_url"`
	Stages   []stageJSON     `json:"stages"`
	Account  account.Account `json:"account"`
	// OwnLogs says that Plan or Compress has asked an agent.
	OwnLogs bool `json:"own_logs"`
	// Given are the cases that its stages read, and Written those that it wrote or reinforced.
	Given   []caseJSON `json:"given"`
	Written []caseJSON `json:"written"`
}

type stageJSON struct {
	ID       string        `json:"id"`
	Role     string        `json:"role"`
	Status   string        `json:"status"`
	Needs    []string      `json:"needs"`
	Criteria []string      `json:"criteria"`
	Attempts int           `json:"attempts"`
	Items    *etapas.Items `json:"items"`
	// Decidable is the digest of the work on which a person may now give a verdict, if any.
	Decidable string `json:"decidable"`
	// Groups are those that such a person must be in.
	Groups []string `json:"groups"`
}

func (c *console) loop(ctx context.Context, r request) (any, error) {
	var shown loopJSON
	err := c.recall(ctx, r, func(h *history) error {
		var pools *servicev1.ListPoolsResponse
		if !c.embedded() && h.view.GetStatus() == eventsv1.Status_STATUS_RUNNING {
			pools, _ = c.gateway.ListPools(ctx, &servicev1.ListPoolsRequest{Namespace: r.namespace}) // without them a wait is only told less exactly
		}
		shown = loopOf(h, pools)
		return nil
	})
	if shown.TraceID != "" {
		shown.TraceURL = strings.ReplaceAll(c.Settings.TraceURL, settings.TraceIDMark, shown.TraceID)
	}
	return shown, err
}

func loopOf(h *history, pools *servicev1.ListPoolsResponse) loopJSON {
	shown := loopJSON{
		rowJSON: rowOf(h.view, textLength), Detail: clip(h.view.GetEscalation().GetDetail(), textLength), TraceID: h.view.GetTraceId(),
		Stages: []stageJSON{}, Account: h.account(pools), Given: []caseJSON{}, Written: []caseJSON{},
	}
	shown.OwnLogs = slices.ContainsFunc(h.events, func(event *eventsv1.Event) bool { return event.GetStage() == "" && event.GetTaskStarted() != nil })
	state := h.tried.current()
	for _, stage := range h.view.GetStages() {
		tried := h.attempts(stage.GetId(), 0)
		shown.Stages = append(shown.Stages, stageOf(stage, state, len(tried)))
		for _, attempt := range tried {
			for _, given := range attempt.Cases {
				if !slices.Contains(shown.Given, given) {
					shown.Given = append(shown.Given, given)
				}
			}
		}
	}
	for _, saved := range h.view.GetCases() {
		shown.Written = append(shown.Written, caseOf(saved))
	}
	return shown
}

func stageOf(view *servicev1.StageState, state *loop.State, attempts int) stageJSON {
	stage := stageJSON{
		ID: view.GetId(), Role: clip(view.GetRole(), lineLength), Status: etapas.Word(view.GetStatus()), Needs: etapas.List(view.GetNeeds()),
		Attempts: attempts, Criteria: []string{}, Groups: []string{},
	}
	for _, criterion := range view.GetPassCriteria() {
		stage.Criteria = append(stage.Criteria, clip(secret.Own().Text(criterion), textLength))
	}
	if counts := view.GetItems(); counts != nil {
		stage.Items = &etapas.Items{Total: counts.GetTotal(), Completed: counts.GetCompleted(), Failed: counts.GetFailed()}
	}
	reason := state.Escalation.GetReason()
	refused := view.GetStatus() == servicev1.StageStatus_STAGE_STATUS_FAILED && (reason == eventsv1.Reason_REASON_RETRIES_EXHAUSTED || reason == eventsv1.Reason_REASON_BLOCKED)
	if view.GetAwaitsApproval() {
		stage.Status = "awaiting"
	}
	if view.GetAwaitsApproval() || refused {
		stage.Decidable = view.GetDigest()
	}
	for _, spec := range state.Stage(view.GetId()).Spec.GetGates() {
		if group := gate.GroupOf(spec); group != "" {
			stage.Groups = append(stage.Groups, group)
		}
	}
	return stage
}
