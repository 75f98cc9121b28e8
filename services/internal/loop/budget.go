package loop

import (
	"cmp"
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func (s *State) spend(usage *eventsv1.Usage) {
	if usage == nil {
		return
	}
	s.Usage = &eventsv1.Usage{
		InputTokens:  s.Usage.GetInputTokens() + usage.GetInputTokens(),
		OutputTokens: s.Usage.GetOutputTokens() + usage.GetOutputTokens(),
		CostUsd:      s.Usage.GetCostUsd() + usage.GetCostUsd(),
	}
}

// spent names the part of the budget that is used up, if any.
func (s *State) spent(now time.Time) string {
	tokens, cost := s.Usage.GetInputTokens()+s.Usage.GetOutputTokens(), s.Usage.GetCostUsd()
	elapsed := now.Sub(s.Created) - s.idle
	switch limit := s.budget; {
	case limit.GetTokens() > 0 && tokens >= limit.GetTokens():
		return fmt.Sprintf("%d of the budget's %d tokens are spent", tokens, limit.GetTokens())
	case limit.GetCostUsd() > 0 && cost >= limit.GetCostUsd():
		return fmt.Sprintf("$%.4g of the budget's $%.4g is spent", cost, limit.GetCostUsd())
	case limit.GetDuration().AsDuration() > 0 && elapsed >= limit.GetDuration().AsDuration():
		return fmt.Sprintf("%s of the budget's %s is spent", elapsed.Round(time.Millisecond), limit.GetDuration().AsDuration())
	}
	return ""
}

func raised(budget, by *eventsv1.Budget) *eventsv1.Budget {
	return &eventsv1.Budget{
		Tokens:   cmp.Or(by.GetTokens(), budget.GetTokens()),
		CostUsd:  cmp.Or(by.GetCostUsd(), budget.GetCostUsd()),
		Duration: cmp.Or(by.GetDuration(), budget.GetDuration()),
	}
}
