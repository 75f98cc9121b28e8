package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
)

// Keep records harvests. One that is recorded twice counts once.
func (l *Ledger) Keep(ctx context.Context, namespace string, kept []*servicev1.Harvest) error {
	return l.append(ctx, namespace, harvests, &servicev1.LedgerEntry{Harvests: kept})
}

// idOf includes the time, since a loop's ID is free again once retention has removed it.
func idOf(harvest *servicev1.Harvest) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", harvest.GetTime().AsTime().UnixNano(), harvest.GetNumber(), harvest.GetLoopId()))
	return binary.BigEndian.Uint64(sum[:])
}

// Join records each outcome against the latest harvest that has its key. Of
// several outcomes with one key, a yes wins.
func (l *Ledger) Join(ctx context.Context, request *servicev1.RecordOutcomesRequest) (*servicev1.RecordOutcomesResponse, error) {
	namespace := request.GetNamespace()
	keys, yes := make([]uint64, len(request.GetOutcomes())), map[uint64]bool{}
	for i, outcome := range request.GetOutcomes() {
		keys[i], _ = outcomekey.Of(outcome.GetKey()) // no harvest has a key that names nothing
		yes[keys[i]] = yes[keys[i]] || outcome.GetYes()
	}
	// By input and then by key. A restore may add older harvests after newer ones.
	latest := map[string]map[uint64]*servicev1.Harvest{}
	err := l.scan(ctx, namespace, harvests, func(entry *servicev1.LedgerEntry) {
		for _, harvest := range entry.GetHarvests() {
			for name, key := range harvest.GetKeys() {
				if _, asked := yes[key]; asked && cmp.Or(request.GetInput(), name) == name {
					if latest[name] == nil {
						latest[name] = map[uint64]*servicev1.Harvest{}
					}
					if !harvest.GetTime().AsTime().Before(latest[name][key].GetTime().AsTime()) {
						latest[name][key] = &servicev1.Harvest{LoopId: harvest.GetLoopId(), Time: harvest.GetTime(), Number: harvest.GetNumber()}
					}
				}
			}
		}
	})
	response := &servicev1.RecordOutcomesResponse{Matches: map[string]int32{}}
	for name, found := range latest {
		response.Matches[name] = int32(len(found))
	}
	response.Input = outcomekey.Input(response.GetMatches())
	joined := &servicev1.LedgerEntry{Metric: request.GetMetric(), Outcomes: map[uint64]bool{}}
	for i, key := range keys {
		if harvest := latest[response.GetInput()][key]; harvest != nil {
			joined.Outcomes[idOf(harvest)] = yes[key]
		} else {
			response.Unmatched = append(response.Unmatched, int32(i))
		}
	}
	if err == nil && response.GetInput() != "" && !request.GetDryRun() {
		err = l.append(ctx, namespace, outcomes, joined)
	}
	return response, err
}

// Answered is a harvest whose outcome is known.
type Answered struct {
	*servicev1.Harvest
	Yes bool
}

// Answers returns the harvests that have an outcome for a metric, oldest first.
func (l *Ledger) Answers(ctx context.Context, namespace, metric string) (answered []Answered, err error) {
	all, err := l.outcomes(ctx, namespace)
	known := all[metric]
	if err != nil || len(known) == 0 {
		return nil, err
	}
	err = l.scan(ctx, namespace, harvests, func(entry *servicev1.LedgerEntry) {
		for _, harvest := range entry.GetHarvests() {
			if yes, found := known[idOf(harvest)]; found {
				answered = append(answered, Answered{harvest, yes})
				delete(known, idOf(harvest))
			}
		}
	})
	return answered, err
}

// outcomes returns the last word on each harvest, by metric.
func (l *Ledger) outcomes(ctx context.Context, namespace string) (map[string]map[uint64]bool, error) {
	byMetric := map[string]map[uint64]bool{}
	err := l.scan(ctx, namespace, outcomes, func(entry *servicev1.LedgerEntry) {
		if byMetric[entry.GetMetric()] == nil {
			byMetric[entry.GetMetric()] = map[uint64]bool{}
		}
		known := byMetric[entry.GetMetric()]
		for id, yes := range entry.GetOutcomes() {
			if _, found := known[id]; !found || !entry.GetRestored() {
				known[id] = yes
			}
		}
	})
	return byMetric, err
}
