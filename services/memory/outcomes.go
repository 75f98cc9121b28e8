package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/memory/internal/angles"
	"github.com/agentloop-dev/agentloop/services/memory/internal/ledger"
)

const (
	maxOutcomes    = 20000
	maxMetricBytes = 200
	angleRunes     = 160
	// mostRates fit in one message, and mostLearned in a prompt.
	mostRates, mostLearned = 800, 48
)

// KeepHarvests records what a loop made.
func (s *Service) KeepHarvests(ctx context.Context, request *servicev1.KeepHarvestsRequest) (*servicev1.KeepHarvestsResponse, error) {
	return &servicev1.KeepHarvestsResponse{}, s.ledger.Keep(ctx, request.GetNamespace(), request.GetHarvests())
}

// RecordOutcomes joins outcomes to harvests, and works out the metric's rates again.
func (s *Service) RecordOutcomes(ctx context.Context, request *servicev1.RecordOutcomesRequest) (*servicev1.RecordOutcomesResponse, error) {
	request.Metric = strings.ToLower(strings.Join(strings.Fields(request.GetMetric()), " "))
	switch metric := request.GetMetric(); {
	case metric == "" || len(metric) > maxMetricBytes || strings.ContainsFunc(metric, unicode.IsControl):
		return nil, rpc.BadField("metric", `give a short name for what is counted, such as "replied"`)
	case len(request.GetOutcomes()) > maxOutcomes:
		return nil, rpc.BadField("outcomes", "there are over %d; send them in several calls, setting `more` on all but the last", maxOutcomes)
	case angleWordings[cmp.Or(request.GetLanguage(), "en")] == nil:
		return nil, rpc.BadField("language", "use en or ja")
	}
	response, err := s.ledger.Join(ctx, request)
	if err != nil || request.GetMore() || request.GetDryRun() {
		return response, err
	}
	err = s.ledger.Revise(ctx, request.GetNamespace(), func(old []*eventsv1.ResponseRate) ([]*eventsv1.ResponseRate, error) {
		sameMetric := func(rate *eventsv1.ResponseRate) bool { return rate.GetMetric() == request.GetMetric() }
		cases := angleCases{library: s.shelves.of(request.GetNamespace()).library, request: request}
		cases.earlier = slices.DeleteFunc(slices.Clone(old), func(rate *eventsv1.ResponseRate) bool { return !sameMetric(rate) })
		// What was said of a metric once holds, so that a forgotten flag blames no good angle.
		if request.Unwanted == nil {
			request.Unwanted = new(slices.ContainsFunc(cases.earlier, (*eventsv1.ResponseRate).GetUnwanted))
		}
		if response.Rates, err = s.rate(ctx, cases); err != nil {
			return nil, err
		}
		all := slices.Concat(response.GetRates(), slices.DeleteFunc(old, sameMetric))
		return all[:min(len(all), mostRates)], cases.retireRest(ctx, response.GetRates())
	})
	return response, err
}

// rate also writes a case for each angle that underperforms.
func (s *Service) rate(ctx context.Context, cases angleCases) (rates []*eventsv1.ResponseRate, err error) {
	request := cases.request
	answered, err := s.ledger.Answers(ctx, request.GetNamespace(), request.GetMetric())
	type subject struct{ domain, harvest string }
	bySubject := map[subject][]ledger.Answered{}
	for _, each := range answered {
		for harvest := range each.GetTexts() {
			key := subject{each.GetDomain(), harvest}
			bySubject[key] = append(bySubject[key], each)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(bySubject), func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.domain, b.domain), cmp.Compare(a.harvest, b.harvest))
	}) {
		var texts []string
		var yes []bool
		for _, each := range bySubject[key] {
			texts, yes = append(texts, each.GetTexts()[key.harvest]), append(yes, each.Yes)
		}
		for _, angle := range angles.Rate(texts, yes, request.GetUnwanted()) {
			rate := &eventsv1.ResponseRate{
				Domain: key.domain, Harvest: key.harvest, Angle: opening(angle.Text, angleRunes), Metric: request.GetMetric(),
				Loops: int32(angle.Own.Loops), Yes: int32(angle.Own.Yes), Unwanted: request.GetUnwanted(), TooFew: angle.Own.Loops < angles.Fewest,
			}
			if rates = append(rates, rate); angle.Underperforms && err == nil {
				rate.CaseFile, err = cases.write(ctx, rate, angle, bySubject[key][angle.First].Harvest)
			}
		}
	}
	return rates, err
}

func opening(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit]) + "…"
}

// ratesFor returns those of a loop's domain, or of all while its stages are yet to be drafted.
func (s *Service) ratesFor(ctx context.Context, namespace string, state *loop.State) ([]*eventsv1.ResponseRate, error) {
	all, err := s.ledger.Rates(ctx, namespace, staleCounts)
	rates := slices.DeleteFunc(slices.Clone(all), func(rate *eventsv1.ResponseRate) bool {
		return len(state.Stages) > 0 && !strings.EqualFold(rate.GetDomain(), state.Pipeline().GetDomain())
	})
	if len(rates) > mostLearned {
		rates = slices.DeleteFunc(rates, (*eventsv1.ResponseRate).GetTooFew)
	}
	return rates[:min(len(rates), mostLearned)], err
}
