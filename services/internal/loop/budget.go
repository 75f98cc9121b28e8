package loop

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// spend takes all that an attempt has used so far, and adds what is new in it.
func (s *State) spend(step *Step, used *eventsv1.Usage) {
	if more := MoreUsage(step.Used, used); more != nil {
		s.Usage, step.Used = AddUsage(s.Usage, more), used
		monthly := map[string]*eventsv1.Usage{}
		maps.Copy(monthly, s.Monthly)
		monthly[Month(s.Updated)] = AddUsage(monthly[Month(s.Updated)], more)
		s.Monthly = monthly
	}
}

// MonthLayout spells a month.
const MonthLayout = "2006-01"

// Month names the month of a moment, in UTC.
func Month(moment time.Time) string {
	return moment.UTC().Format(MonthLayout)
}

// MoreUsage returns what an attempt's report adds to its earlier one, or nil if it is missing or stale.
func MoreUsage(earlier, report *eventsv1.Usage) *eventsv1.Usage {
	if tokens(report) < tokens(earlier) || report == nil {
		return nil
	}
	return addUsage(report, earlier, -1)
}

// AddUsage returns the sum of two usages, either of which may be nil.
func AddUsage(a, b *eventsv1.Usage) *eventsv1.Usage {
	return addUsage(a, b, 1)
}

func addUsage(a, b *eventsv1.Usage, sign int64) *eventsv1.Usage {
	return &eventsv1.Usage{
		InputTokens:      a.GetInputTokens() + sign*b.GetInputTokens(),
		OutputTokens:     a.GetOutputTokens() + sign*b.GetOutputTokens(),
		CacheReadTokens:  a.GetCacheReadTokens() + sign*b.GetCacheReadTokens(),
		CacheWriteTokens: a.GetCacheWriteTokens() + sign*b.GetCacheWriteTokens(),
		UnpricedTokens:   a.GetUnpricedTokens() + sign*b.GetUnpricedTokens(),
		// Rounding keeps ten dimes equal to a dollar.
		CostUsd: math.Round((a.GetCostUsd()+float64(sign)*b.GetCostUsd())*1e10) / 1e10,
	}
}

func tokens(usage *eventsv1.Usage) int64 {
	return usage.GetInputTokens() + usage.GetOutputTokens()
}

// Spent names the part of the budget that is used up, if any.
func (s *State) Spent(now time.Time) string {
	tokens, cost := tokens(s.Usage), s.Usage.GetCostUsd()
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

// Budget returns the loop's bounds, as people have raised them.
func (s *State) Budget() *eventsv1.Budget { return s.budget }

// Affordable returns as much of a wait as the budget has time for.
func (s *State) Affordable(wait time.Duration, now time.Time) time.Duration {
	if limit := s.budget.GetDuration().AsDuration(); limit > 0 {
		return min(wait, limit-(now.Sub(s.Created)-s.idle))
	}
	return wait
}

func raised(budget, by *eventsv1.Budget) *eventsv1.Budget {
	return &eventsv1.Budget{
		Tokens:   cmp.Or(by.GetTokens(), budget.GetTokens()),
		CostUsd:  cmp.Or(by.GetCostUsd(), budget.GetCostUsd()),
		Duration: cmp.Or(by.GetDuration(), budget.GetDuration()),
	}
}
