package batch

import (
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

// Why a run left rows undone.
const (
	ByLimit  = "limit"
	ByBudget = "budget"
)

// admit waits until one more row may run, or finds that none may.
func (r *run) admit() (bool, error) {
	for r.summary.Stopped == "" {
		switch {
		case r.atLimit() && r.flying == 0:
			r.summary.Stopped = ByLimit
		case r.spent() != "" && !r.atLimit():
			r.summary.Stopped = ByBudget
			r.Display.Say(r.spent() + ", so no more rows start")
		case r.flying == 0 || r.flying < r.Concurrency && !r.atLimit() && r.affordable():
			r.admitted++
			return true, nil
		default:
			if err := r.land(); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

// atLimit may cease to hold while rows are under way, since one that the engine refuses gives its place back.
func (r *run) atLimit() bool { return r.Limit > 0 && r.admitted >= r.Limit }

// spent names the part of the budget that is used up, if any.
func (r *run) spent() string {
	switch tokens, cost, duration := r.Budget.GetTokens(), r.Budget.GetCostUsd(), r.Budget.GetDuration().AsDuration(); {
	case tokens > 0 && r.summary.Tokens >= tokens:
		return fmt.Sprintf("%d of the budget's %d tokens are spent", r.summary.Tokens, tokens)
	case cost > 0 && r.summary.CostUSD >= cost:
		return fmt.Sprintf("%s of the budget's %s is spent", progress.Dollars(r.summary.CostUSD), progress.Dollars(cost))
	case duration > 0 && time.Since(r.began) >= duration:
		return fmt.Sprintf("the budget's %s is spent", duration)
	}
	return ""
}

// affordable reports whether some budget would remain if the rows under way cost
// what the average row has. It trusts that average for no more rows than it rests on.
func (r *run) affordable() bool {
	tokens, cost := float64(r.Budget.GetTokens()), r.Budget.GetCostUsd()
	if tokens == 0 && cost == 0 {
		return true
	}
	known := r.summary.Rows - r.summary.Left - r.summary.Invalid
	if r.flying >= known {
		return false
	}
	// The margin outweighs rounding, where rows cost the budget exactly.
	growth := (1 + float64(r.flying)/float64(known)) * (1 + 1e-9)
	return (tokens == 0 || float64(r.summary.Tokens)*growth < tokens) && (cost == 0 || r.summary.CostUSD*growth < cost)
}
