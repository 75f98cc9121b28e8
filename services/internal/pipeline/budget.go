package pipeline

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// mostTokens is the largest count that JSON carries exactly.
const mostTokens = 1 << 53

var budgetKeys = []string{"tokens", "cost_usd", "duration"}

// ParseBudget reads the pairs of --budget k=v. It returns nil if there are none.
func ParseBudget(pairs map[string]string) (*eventsv1.Budget, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	const origin = "--budget"
	var problems yamlfile.Problems
	values := map[string]yamlfile.Value{}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		values[key] = yamlfile.Scalar(origin, key, pairs[key], &problems)
		if !slices.Contains(budgetKeys, key) {
			values[key].Problem("unknown key %s; %s", yamlfile.Quote(key), yamlfile.Suggest(key, budgetKeys))
		}
	}
	budget := budgetOf(func(key string) yamlfile.Value { return values[key] })
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return budget, nil
}

// ReadBudget reads a `budget` mapping, which agentloop.yaml may have too. It
// returns nil if there is none.
func ReadBudget(mapping yamlfile.Value) *eventsv1.Budget {
	if !mapping.Given() {
		return nil
	}
	return budgetOf(mapping.Fields(budgetKeys).Get)
}

func budgetOf(get func(key string) yamlfile.Value) *eventsv1.Budget {
	budget := &eventsv1.Budget{Tokens: get("tokens").Int(0, 0, mostTokens), CostUsd: get("cost_usd").Number(0)}
	if duration := get("duration").Duration(0, 0); duration > 0 {
		budget.Duration = durationpb.New(duration)
	}
	return budget
}

func mergeBudgets(project, own *eventsv1.Budget) *eventsv1.Budget {
	if project == nil && own == nil {
		return nil
	}
	return &eventsv1.Budget{
		Tokens:   cmp.Or(own.GetTokens(), project.GetTokens()),
		CostUsd:  cmp.Or(own.GetCostUsd(), project.GetCostUsd()),
		Duration: cmp.Or(own.GetDuration(), project.GetDuration()),
	}
}
