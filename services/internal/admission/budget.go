package admission

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// reprice keeps a request's prices from hiding what the operator pays.
func reprice(namespace *tenancy.Namespace, agent *eventsv1.Agent, ofSharedPipeline bool) error {
	own, model := operators(namespace, agent), agent.GetModel()
	// A shared pipeline's own agent is sent the usual key, whatever its base_url.
	keyless := own == nil && !ofSharedPipeline && model.GetBaseUrl() != "" && model.GetApiKeyEnv() == ""
	if (model != nil || agent.GetCli() != nil) && !keyless {
		perLoop, monthly := namespace.Budget.GetCostUsd() > 0, namespace.Limits.MonthlyCostUSD > 0
		bounded := perLoop || monthly
		price := pipeline.Priced(&eventsv1.Agent{Kind: agent.GetKind(), Price: own.GetPrice()}, namespace.Prices).GetPrice()
		if price != nil || bounded {
			agent.Price = price
		}
		if price == nil && model != nil && (perLoop && namespace.Budget.GetTokens() == 0 || monthly && namespace.Limits.MonthlyTokens == 0) {
			return forbidden(namespace.Name, "uses a model that the operator has not priced, so that the namespace's budget or cap could not bound it",
				"use a priced model", "prices."+pipeline.ModelOf(agent))
		}
	}
	if price := agent.GetPrice(); !amounts(price.GetInput(), price.GetOutput(), price.GetCacheRead(), price.GetCacheWrite()) {
		return errors.New("has a price that is no amount; give numbers that are 0 or more")
	}
	return nil
}

func amounts(numbers ...float64) bool {
	for _, number := range numbers {
		if number < 0 || math.IsNaN(number) || math.IsInf(number, 0) {
			return false
		}
	}
	return true
}

// checkBudget refuses a bound that would count as none.
func checkBudget(budget *eventsv1.Budget) error {
	if !amounts(float64(budget.GetTokens()), budget.GetCostUsd(), budget.GetDuration().AsDuration().Seconds()) {
		return errors.New("the budget has a bound that is no amount; give numbers that are 0 or more")
	}
	return nil
}

// capped returns the tighter of each bound.
func capped(asked, most *eventsv1.Budget) *eventsv1.Budget {
	if most == nil {
		return asked
	}
	budget := &eventsv1.Budget{Tokens: tighter(asked.GetTokens(), most.GetTokens()), CostUsd: tighter(asked.GetCostUsd(), most.GetCostUsd())}
	if duration := tighter(asked.GetDuration().AsDuration(), most.GetDuration().AsDuration()); duration > 0 {
		budget.Duration = durationpb.New(duration)
	}
	return budget
}

// tighter takes zero for no bound.
func tighter[T int64 | float64 | time.Duration](a, b T) T {
	return min(cmp.Or(a, b), cmp.Or(b, a))
}

// Raise returns the bounds that a resume may set. Only an admin may pass the namespace's own.
func Raise(namespace *tenancy.Namespace, asked *eventsv1.Budget, by tenancy.Grant) (*eventsv1.Budget, error) {
	if err := checkBudget(asked); err != nil || asked == nil {
		return nil, err
	}
	// A duration that is set, but zero, would lift the bound.
	if asked = proto.CloneOf(asked); asked.GetDuration().AsDuration() == 0 {
		asked.Duration = nil
	}
	var passed string
	switch most, allowed := namespace.Budget, capped(asked, namespace.Budget); {
	case by.Has(tenancy.Admin):
	case asked.GetTokens() > allowed.GetTokens():
		passed = fmt.Sprint("tokens: ", most.GetTokens())
	case asked.GetCostUsd() > allowed.GetCostUsd():
		passed = fmt.Sprint("cost_usd: ", most.GetCostUsd())
	case asked.GetDuration().AsDuration() > allowed.GetDuration().AsDuration():
		passed = fmt.Sprint("duration: ", most.GetDuration().AsDuration())
	}
	if passed != "" {
		return nil, fmt.Errorf("that budget is over what the namespace %q gives a loop (`budget.%s`); ask for less, or have an admin resume it", namespace.Name, passed)
	}
	return asked, nil
}
