package batch

import (
	"fmt"
	"math"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

// A result's status is its loop's, or invalid for a row that could start none.
const (
	completed = "completed"
	escalated = "escalated"
	cancelled = "cancelled"
	failed    = "failed"
	invalid   = "invalid"
)

// result is one line of the results. Its keys are a promise: add to them, never change them.
type result struct {
	Row    int               `json:"row"`
	LoopID string            `json:"loop_id"`
	Status string            `json:"status"`
	Inputs map[string]string `json:"inputs"`
	// Outputs has null for a file that is no text, or too large.
	Outputs map[string]*string `json:"outputs"`
	Spend
	Error string `json:"error,omitempty"`
}

// Spend is what loops have used.
type Spend struct {
	Tokens int64 `json:"tokens"`
	// CostUSD leaves out the UnpricedTokens.
	CostUSD        float64 `json:"cost_usd"`
	UnpricedTokens int64   `json:"unpriced_tokens,omitempty"`
}

func (s *Spend) add(more Spend, sign int64) {
	s.Tokens += sign * more.Tokens
	s.UnpricedTokens += sign * more.UnpricedTokens
	// Rounding keeps ten dimes equal to a dollar.
	s.CostUSD = math.Round((s.CostUSD+float64(sign)*more.CostUSD)*1e10) / 1e10
}

func (b *Batch) resultOf(row job, view *servicev1.Loop) result {
	inputs := map[string]string{}
	for name, input := range b.Shared {
		inputs[name] = input.GetText()
	}
	for name, text := range row.inputs {
		if !isBlank(text) || b.Shared[name] == nil {
			inputs[name] = text
		}
	}
	r := result{Row: row.Number, Status: invalid, Inputs: inputs, Outputs: map[string]*string{}, Error: row.Problem}
	if view != nil {
		usage := view.GetUsage()
		r.LoopID, r.Status, r.Error = view.GetId(), etapas.Word(view.GetStatus()), whyNot(view)
		r.Spend = Spend{usage.GetInputTokens() + usage.GetOutputTokens(), usage.GetCostUsd(), usage.GetUnpricedTokens()}
	}
	return r
}

// whyNot says what kept a loop from completing.
func whyNot(view *servicev1.Loop) string {
	why := view.GetEscalation().GetDetail()
	if view.GetStatus() == eventsv1.Status_STATUS_COMPLETED || why != "" && view.GetEscalation().GetReason() != eventsv1.Reason_REASON_RETRIES_EXHAUSTED {
		return why
	}
	for _, stage := range view.GetStages() {
		for _, verdict := range stage.GetEvidence() {
			if findings := verdict.GetFindings(); !verdict.GetPassed() && len(findings) > 0 {
				return fmt.Sprintf("stage %s, %s: %.1000s", stage.GetId(), verdict.GetGate(), findings[0].GetMessage())
			}
		}
	}
	return why
}
