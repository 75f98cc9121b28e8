package mcpserver

import (
	"cmp"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const lineBytes = 500

// listedLoop is a loop in a list.
type listedLoop struct {
	LoopID   string `json:"loop_id"`
	Pipeline string `json:"pipeline"`
	Goal     string `json:"goal"`
	Status   string `json:"status" jsonschema:"running, interrupted, escalated, completed, failed or cancelled"`
	Reason   string `json:"reason,omitempty" jsonschema:"why it is escalated: approval, retries_exhausted, blocked, budget or infrastructure"`
}

// loopResult is where a loop stands, and what to do about it.
type loopResult struct {
	listedLoop
	Next       string        `json:"next" jsonschema:"what to do now"`
	Cycle      int32         `json:"cycle"`
	WaitingFor string        `json:"waiting_for,omitempty"`
	Stages     []stageResult `json:"stages"`
	StagesLeft int           `json:"stages_left_out,omitempty"`
	Events     []string      `json:"events,omitempty" jsonschema:"the latest of what has happened, oldest first"`
	Cursor     uint64        `json:"cursor" jsonschema:"give it to follow_loop as after, to get only new events"`
	Tokens     int64         `json:"tokens,omitempty"`
	CostUSD    float64       `json:"cost_usd,omitempty" jsonschema:"of the tokens whose price is known"`
}

// stageResult is one stage of a loopResult.
type stageResult struct {
	ID       string   `json:"id"`
	Status   string   `json:"status"`
	Passed   []string `json:"gates_passed,omitempty"`
	Findings []string `json:"findings,omitempty" jsonschema:"why gates refused its work"`
	Summary  string   `json:"summary,omitempty" jsonschema:"its agent's own words, unverified"`
}

// listedOf returns a loop as a list shows it.
func listedOf(view *servicev1.Loop) listedLoop {
	listed := listedLoop{
		LoopID: view.GetId(), Pipeline: cut(view.GetPipeline(), 100), Goal: cut(secret.Own().Text(view.GetGoal()), 200), Status: etapas.Word(view.GetStatus()),
		Reason: etapas.Word(view.GetEscalation().GetReason()),
	}
	if view.GetInterrupted() {
		listed.Status = "interrupted"
	}
	return listed
}

// loopOf returns a loop with the last of events. command makes a command line about it.
func loopOf(view *servicev1.Loop, events []string, command func(verb, id string) string) loopResult {
	usage := view.GetUsage()
	loop := loopResult{
		listedLoop: listedOf(view), Next: next(view, command), Cycle: view.GetCycle(), Cursor: view.GetSeq(),
		WaitingFor: cut(cmp.Or(view.GetEscalation().GetDetail(), view.GetWaiting().GetFor()), lineBytes),
		Tokens:     usage.GetInputTokens() + usage.GetOutputTokens(), CostUSD: usage.GetCostUsd(),
	}
	var stages []stageResult
	for _, stage := range view.GetStages() {
		stages = append(stages, stageOf(stage))
	}
	if loop.Stages, loop.StagesLeft = fit(stages, resultRoom/2); loop.StagesLeft > 0 {
		// Those that went wrong or are at work say the most.
		urgency := map[string]int{"failed": 3, "awaiting_approval": 2, "in_progress": 1}
		slices.SortStableFunc(stages, func(a, b stageResult) int { return urgency[b.Status] - urgency[a.Status] })
		loop.Stages, loop.StagesLeft = fit(stages, resultRoom/2)
	}
	events = slices.Clone(events)
	slices.Reverse(events)
	loop.Events, _ = fit(events, resultRoom/4)
	slices.Reverse(loop.Events)
	return loop
}

func stageOf(view *servicev1.StageState) stageResult {
	stage := stageResult{ID: view.GetId(), Status: etapas.Word(view.GetStatus()), Summary: cut(progress.Clean(view.GetSummary()), lineBytes)}
	if view.GetAwaitsApproval() {
		stage.Status = "awaiting_approval"
	}
	for _, verdict := range view.GetEvidence() {
		if verdict.GetPassed() {
			stage.Passed = append(stage.Passed, verdict.GetGate())
			continue
		}
		for _, finding := range verdict.GetFindings() {
			stage.Findings = append(stage.Findings, verdict.GetGate()+": "+cut(progress.Clean(situation.Finding(finding)), lineBytes))
		}
	}
	stage.Findings, _ = fit(stage.Findings, resultRoom/6)
	return stage
}

// next never offers the command that approves: a model with a shell might take the hint.
func next(view *servicev1.Loop, command func(verb, id string) string) string {
	switch status := view.GetStatus(); {
	case view.GetInterrupted():
		return "The process that ran it has ended. Call resume_loop to go on from the stage that was running."
	case status == eventsv1.Status_STATUS_RUNNING:
		return "Call follow_loop, with after set to this cursor."
	case status == eventsv1.Status_STATUS_COMPLETED:
		return "See the result with read_diff and list_artifacts. The working tree is unchanged until `" + command("apply", view.GetId()) + "` is run."
	case status == eventsv1.Status_STATUS_ESCALATED:
		return "Stop, and tell the user what it waits for. Only they may answer it: `" + command("status", view.GetId()) + "` in their own terminal shows how."
	default:
		return "It has ended without a result. The findings and read_logs say why."
	}
}
