package outcomes

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
)

// perCall of the longest keys fit in one gRPC message.
const perCall = 10000

// Recorded is what memory made of an export.
type Recorded struct {
	// Input is the loops' input that the keys were matched to.
	Input string
	// Unmatched holds the line of each key that no loop has.
	Unmatched []int
	Rates     []*eventsv1.ResponseRate
}

// Record sends outcomes to memory, in as many calls as it takes. request has the rest of each call, and is changed.
func Record(ctx context.Context, cases servicev1.CaseServiceClient, request *servicev1.RecordOutcomesRequest, all []Outcome) (recorded Recorded, err error) {
	if request.GetInput() == "" && len(all) > perCall {
		if request.Input, err = commonestInput(ctx, cases, request.GetMetric(), all); err != nil {
			return recorded, err
		}
	}
	left := len(all)
	for part := range slices.Chunk(all, perCall) {
		left -= len(part)
		request.Outcomes, request.More = lateOutcomes(part), left > 0
		response, err := cases.RecordOutcomes(ctx, request)
		if err != nil {
			return recorded, err
		}
		for _, i := range response.GetUnmatched() {
			recorded.Unmatched = append(recorded.Unmatched, part[i].Line)
		}
		request.Input = cmp.Or(response.GetInput(), request.GetInput())
		recorded.Input, recorded.Rates = request.GetInput(), response.GetRates()
	}
	return recorded, nil
}

// commonestInput asks of all the outcomes before any is recorded, since the first call's may mislead.
func commonestInput(ctx context.Context, cases servicev1.CaseServiceClient, metric string, all []Outcome) (string, error) {
	matches := map[string]int32{}
	for part := range slices.Chunk(all, perCall) {
		response, err := cases.RecordOutcomes(ctx, &servicev1.RecordOutcomesRequest{Metric: metric, Outcomes: lateOutcomes(part), DryRun: true})
		if err != nil {
			return "", err
		}
		for input, count := range response.GetMatches() {
			matches[input] += count
		}
	}
	return outcomekey.Input(matches), nil
}

func lateOutcomes(all []Outcome) (late []*servicev1.LateOutcome) {
	for _, outcome := range all {
		late = append(late, &servicev1.LateOutcome{Key: outcome.Key, Yes: outcome.Yes})
	}
	return late
}
