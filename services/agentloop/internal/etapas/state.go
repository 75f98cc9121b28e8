// Package etapas is a loop's state as users' scripts read it: in etapas.json and
// from --json. Its keys are a promise: add to them, never change them.
package etapas

import (
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	// loopVersion is that of the Agent Loop Architect standard.
	loopVersion = "2.0.0"
	generator   = "agentloop"
	maxInput    = 500
)

// State is one loop.
type State struct {
	Project      string `json:"project"`
	LoopVersion  string `json:"loop_version"`
	UpdatedAt    string `json:"updated_at"`
	CurrentStage string `json:"current_stage"`
	Generator    string `json:"generator"`
	*Loop
	Stages  []Stage `json:"stages"`
	Metrics Metrics `json:"metrics"`
}

// Loop is what a State has once a loop has run.
type Loop struct {
	LoopID      string            `json:"loop_id"`
	Pipeline    string            `json:"pipeline"`
	Goal        string            `json:"goal"`
	Labels      map[string]string `json:"labels"`
	Status      string            `json:"status"`
	Phase       string            `json:"phase"`
	TraceID     string            `json:"trace_id"`
	CreatedAt   string            `json:"created_at"`
	CompletedAt *string           `json:"completed_at"`
	Escalation  *Escalation       `json:"escalation"`
	Waiting     *Waiting          `json:"waiting"`
	Interrupted bool              `json:"interrupted"`
	Artifacts   []string          `json:"artifacts"`
	Cases       []Case            `json:"cases"`
	Namespace   string            `json:"namespace"`
	// Shared is the NAME@VERSION of a shared pipeline.
	Shared     string      `json:"shared_pipeline,omitempty"`
	Repository *Repository `json:"repository,omitempty"`
}

// Repository is where a loop's workspace came from, if that was no folder.
type Repository struct {
	URL    string `json:"url"`
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// Escalation says why a person is needed.
type Escalation struct {
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

// Waiting says what an unfinished loop waits for.
type Waiting struct {
	For   string `json:"for"`
	Since string `json:"since"`
}

// Case is one that the loop wrote or reinforced.
type Case struct {
	File       string `json:"file"`
	Type       string `json:"type"`
	Title      string `json:"title"`
	Reinforced bool   `json:"reinforced"`
}

// Stage is one stage.
type Stage struct {
	ID              string    `json:"id"`
	Role            string    `json:"role"`
	Status          string    `json:"status"`
	Input           string    `json:"input"`
	Output          *string   `json:"output"`
	MemoryConsulted []string  `json:"memory_consulted"`
	PassCriteria    []string  `json:"pass_criteria"`
	Attempts        int32     `json:"attempts"`
	Evidence        []Verdict `json:"evidence"`
	Items           *Items    `json:"items,omitempty"`
	Summary         string    `json:"summary,omitempty"`
	Digest          string    `json:"digest,omitempty"`
	AwaitsApproval  bool      `json:"awaits_approval,omitempty"`
	Approval        *Approval `json:"approval,omitempty"`
}

// Approval is a person's acceptance of a stage's work.
type Approval struct {
	By       string `json:"by"`
	Reason   string `json:"reason"`
	Override bool   `json:"override"`
}

// Metrics are a loop's totals.
type Metrics struct {
	TotalCycles               int32 `json:"total_cycles"`
	PositivePatternsHarvested int32 `json:"positive_patterns_harvested"`
	NegativePatternsAvoided   int32 `json:"negative_patterns_avoided"`
	InputTokens               int64 `json:"input_tokens"`
	OutputTokens              int64 `json:"output_tokens"`
	// CostUSD is null while any tokens are unpriced. KnownCostUSD is the cost of the rest.
	CostUSD        *float64 `json:"cost_usd"`
	KnownCostUSD   float64  `json:"known_cost_usd"`
	UnpricedTokens int64    `json:"unpriced_tokens"`
	CachedTokens   int64    `json:"cached_input_tokens"`
}

// Empty returns the state of a project that has run no loop.
func Empty(project string, now time.Time) State {
	return State{Project: project, LoopVersion: loopVersion, UpdatedAt: stamp(timestamppb.New(now)), Generator: generator, Stages: []Stage{}}
}

// Of returns a loop's state.
func Of(view *servicev1.Loop) State {
	state := Empty(view.GetProject(), view.GetUpdatedAt().AsTime())
	state.CurrentStage, state.Loop = view.GetCurrentStage(), loopOf(view)
	state.Metrics = Metrics{
		TotalCycles: view.GetCycle(), PositivePatternsHarvested: view.GetPositivePatternsHarvested(), NegativePatternsAvoided: view.GetNegativePatternsAvoided(),
		InputTokens: view.GetUsage().GetInputTokens(), OutputTokens: view.GetUsage().GetOutputTokens(), CachedTokens: view.GetUsage().GetCacheReadTokens(),
		CostUSD: cost(view.GetUsage()), KnownCostUSD: view.GetUsage().GetCostUsd(), UnpricedTokens: view.GetUsage().GetUnpricedTokens(),
	}
	handedOn := map[string][]string{}
	for _, stage := range view.GetStages() {
		if stage.GetStatus() == servicev1.StageStatus_STAGE_STATUS_COMPLETED {
			handedOn[stage.GetId()] = stage.GetFiles()
		}
	}
	for _, stage := range view.GetStages() {
		state.Stages = append(state.Stages, stageOf(stage, state.Goal, handedOn))
	}
	return state
}

func loopOf(view *servicev1.Loop) *Loop {
	loop := &Loop{
		LoopID: view.GetId(), Pipeline: view.GetPipeline(), Goal: secret.Own().Text(view.GetGoal()), Labels: map[string]string{},
		Status: Word(view.GetStatus()), Phase: Word(view.GetPhase()), TraceID: view.GetTraceId(), CreatedAt: stamp(view.GetCreatedAt()),
		Interrupted: view.GetInterrupted(), Artifacts: List(view.GetArtifacts()), Cases: []Case{}, Namespace: view.GetNamespace(), Shared: view.GetShared(),
	}
	if from := view.GetRepository(); from != nil {
		loop.Repository = &Repository{from.GetUrl(), from.GetRef(), from.GetCommit()}
	}
	maps.Copy(loop.Labels, view.GetLabels())
	if view.GetCompletedAt() != nil {
		loop.CompletedAt = new(stamp(view.GetCompletedAt()))
	}
	if escalation := view.GetEscalation(); escalation != nil {
		loop.Escalation = &Escalation{Word(escalation.GetReason()), escalation.GetDetail()}
	}
	if waiting := view.GetWaiting(); waiting != nil {
		loop.Waiting = &Waiting{waiting.GetFor(), stamp(waiting.GetSince())}
	}
	for _, saved := range view.GetCases() {
		loop.Cases = append(loop.Cases, Case{saved.GetFile(), Word(saved.GetType()), saved.GetTitle(), saved.GetReinforced()})
	}
	return loop
}

func stageOf(view *servicev1.StageState, goal string, handedOn map[string][]string) Stage {
	stage := Stage{
		ID: view.GetId(), Role: view.GetRole(), Status: Word(view.GetStatus()), Input: fmt.Sprintf("%.*s", maxInput, goal),
		MemoryConsulted: []string{}, PassCriteria: []string{}, Attempts: view.GetAttempts(), Evidence: []Verdict{},
		Summary: view.GetSummary(), Digest: view.GetDigest(), AwaitsApproval: view.GetAwaitsApproval(),
	}
	if counts := view.GetItems(); counts != nil {
		stage.Items = &Items{Total: counts.GetTotal(), Completed: counts.GetCompleted(), Failed: counts.GetFailed()}
	}
	var inputs []string
	for _, need := range view.GetNeeds() {
		if files := handedOn[need]; len(files) > 0 {
			inputs = append(inputs, files...)
		} else {
			inputs = append(inputs, "the work of "+need)
		}
	}
	if len(inputs) > 0 {
		stage.Input = strings.Join(inputs, ", ")
	}
	if files := handedOn[view.GetId()]; len(files) > 0 {
		stage.Output = new(strings.Join(files, ", "))
	}
	for _, criterion := range view.GetPassCriteria() {
		stage.PassCriteria = append(stage.PassCriteria, secret.Own().Text(criterion))
	}
	for _, file := range view.GetCases() {
		stage.MemoryConsulted = append(stage.MemoryConsulted, path.Base(file))
	}
	for _, verdict := range view.GetEvidence() {
		stage.Evidence = append(stage.Evidence, VerdictOf(verdict))
	}
	if approval := view.GetApproval(); approval != nil {
		stage.Approval = &Approval{approval.GetBy(), approval.GetReason(), approval.GetOverride()}
	}
	return stage
}

func stamp(at *timestamppb.Timestamp) string {
	return at.AsTime().Format(time.RFC3339)
}

func cost(usage *eventsv1.Usage) *float64 {
	if usage.GetUnpricedTokens() > 0 {
		return nil
	}
	return new(usage.GetCostUsd())
}
