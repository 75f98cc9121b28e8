package ledger

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

type recent struct {
	rates []*eventsv1.ResponseRate
	read  time.Time
}

// Rates returns them as they were at most maxAge ago. Callers must not change them.
func (l *Ledger) Rates(ctx context.Context, namespace string, maxAge time.Duration) ([]*eventsv1.ResponseRate, error) {
	if known, ok := l.shown.Load(namespace); ok && time.Since(known.(recent).read) < maxAge {
		return known.(recent).rates, nil
	}
	read := time.Now()
	entry, _, err := l.last(ctx, namespace, rates)
	if err == nil {
		l.shown.Store(namespace, recent{entry.GetRates(), read})
	}
	return entry.GetRates(), err
}

// Revise replaces the rates with what revise makes of them. If another caller
// gets in first, revise is called again, so neither's outcomes are left out.
func (l *Ledger) Revise(ctx context.Context, namespace string, revise func(old []*eventsv1.ResponseRate) ([]*eventsv1.ResponseRate, error)) error {
	defer l.shown.Delete(namespace)
	for {
		entry, position, err := l.last(ctx, namespace, rates)
		if err != nil {
			return err
		}
		revised, err := revise(entry.GetRates())
		if err != nil || len(revised)+len(entry.GetRates()) == 0 {
			return err
		}
		err = l.append(ctx, namespace, rates, &servicev1.LedgerEntry{Rates: revised}, jetstream.WithExpectLastSequencePerSubject(position))
		if !broker.Raced(err) {
			return err
		}
	}
}
