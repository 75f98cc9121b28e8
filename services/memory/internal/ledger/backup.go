package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const outcomesPerEntry = 20000

// Export sends all that a namespace's ledger says, each outcome once.
func (l *Ledger) Export(ctx context.Context, namespace string, send func(*servicev1.LedgerEntry) error) error {
	var failed error
	visit := func(entry *servicev1.LedgerEntry) {
		if failed == nil {
			failed = send(entry)
		}
	}
	if err := l.scan(ctx, namespace, harvests, visit); err != nil {
		return err
	}
	byMetric, err := l.outcomes(ctx, namespace)
	if err != nil {
		return err
	}
	for _, metric := range slices.Sorted(maps.Keys(byMetric)) {
		for ids := range slices.Chunk(slices.Sorted(maps.Keys(byMetric[metric])), outcomesPerEntry) {
			entry := &servicev1.LedgerEntry{Metric: metric, Outcomes: map[uint64]bool{}}
			for _, id := range ids {
				entry.Outcomes[id] = byMetric[metric][id]
			}
			visit(entry)
		}
	}
	entry, _, err := l.last(ctx, namespace, rates)
	if len(entry.GetRates()) > 0 {
		visit(entry)
	}
	return cmp.Or(err, failed)
}

// Import adds an entry that Export sent. What the ledger says already stands.
func (l *Ledger) Import(ctx context.Context, namespace string, entry *servicev1.LedgerEntry) error {
	switch {
	case len(entry.GetHarvests()) > 0:
		return l.Keep(ctx, namespace, entry.GetHarvests())
	case len(entry.GetOutcomes()) > 0:
		return l.append(ctx, namespace, outcomes, &servicev1.LedgerEntry{Metric: entry.GetMetric(), Outcomes: entry.GetOutcomes(), Restored: true})
	}
	return l.Revise(ctx, namespace, func(old []*eventsv1.ResponseRate) ([]*eventsv1.ResponseRate, error) {
		return append(old, slices.DeleteFunc(slices.Clone(entry.GetRates()), func(rate *eventsv1.ResponseRate) bool {
			return rate.GetLoops() < 1 || slices.ContainsFunc(old, func(known *eventsv1.ResponseRate) bool { return known.GetMetric() == rate.GetMetric() })
		})...), nil
	})
}
