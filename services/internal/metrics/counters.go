package metrics

import (
	"context"

	"go.opentelemetry.io/otel/metric"

	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

var (
	secondBounds = []float64{.01, .05, .25, 1, 2.5, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600}
	cycleBounds  = []float64{1, 2, 3, 4, 5, 7, 10}
)

type counters struct {
	names names

	submitted, ended, verified, firstCycles, escalations metric.Float64Counter
	verdicts, redeliveries, pauses                       metric.Float64Counter
	lookups, cases                                       metric.Float64Counter
	tokens, cached, unpriced, cost                       metric.Float64Counter
	cycles, loopTime, phaseTime, taskWait                metric.Float64Histogram
}

// Count counts every transition that this process writes to log.
func (m *Metrics) Count(log interface{ Observe(eventlog.Observer) }) {
	if m == nil {
		return
	}
	c := &counters{
		submitted:    m.counter("loops.submitted", "Loops that were accepted."),
		ended:        m.counter("loops.ended", "Loops that ended."),
		verified:     m.counter("loops.verified", "Loops that completed with no gate overridden."),
		firstCycles:  m.counter("first_cycles", "Loops that completed with no stage refused, or had their first refusal."),
		escalations:  m.counter("escalations", "Times that a loop called a person."),
		verdicts:     m.counter("gate.verdicts", "Verdicts of gates."),
		redeliveries: m.counter("redeliveries", "Steps that were put back, by no fault of the work."),
		pauses:       m.counter("provider.pauses", "Times that a task had to wait for its model's provider."),
		lookups:      m.counter("memory.lookups", "Learn steps, by whether they found a case."),
		cases:        m.counter("memory.cases", "Cases given to stages, written or reinforced."),
		tokens:       m.counter("tokens", "Tokens that agents used. Input includes cached tokens."),
		cached:       m.counter("tokens.cached", "Input tokens that were read from a provider's cache."),
		unpriced:     m.counter("tokens.unpriced", "Tokens whose price is unknown."),
		cost:         m.counter("cost.usd", "US dollars spent on tokens whose price is known."),
		cycles:       m.histogram("loop.cycles", "", "Cycles that a completed loop took.", cycleBounds),
		loopTime:     m.histogram("loop.duration", "s", "Time from a loop's submission to its end.", secondBounds),
		phaseTime:    m.histogram("phase.duration", "s", "Time from a step's opening to its result, queueing included.", secondBounds),
		taskWait:     m.histogram("task.wait", "s", "Time that a task waited for a worker.", secondBounds),
	}
	log.Observe(func(ctx context.Context, appended eventlog.Appended) {
		t := tally{counters: c, Appended: appended}
		for _, event := range appended.Events() {
			t.count(ctx, event)
		}
	})
}
