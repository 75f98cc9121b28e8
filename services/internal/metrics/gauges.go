package metrics

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/hold"
	"github.com/agentloop-dev/agentloop/services/internal/roster"
)

const (
	// surveyTime leaves a scrape within Prometheus's usual ten seconds.
	surveyTime = 5 * time.Second
	// surveyLife bounds the work that scrapes can give NATS.
	surveyLife = time.Second
)

type gauges struct {
	log      *eventlog.Log
	surveyor *eventlog.Surveyor
	roster   *roster.Roster
	holds    *hold.Holds

	surveyed, running, escalated, escalatedFor         metric.Float64ObservableGauge
	poolBacklog, poolWait, poolRunning, workers, slots metric.Float64ObservableGauge
	serviceBacklog, serviceWait, held                  metric.Float64ObservableGauge

	mu    sync.Mutex
	taken time.Time
	last  readings
}

// readings holds the value of each gauge with each set of labels.
type readings map[series]float64

type series struct {
	gauge     metric.Float64ObservableGauge
	namespace string
	key       attribute.Key
	value     string
}

// Survey reports what waits in the whole of log, whenever the metrics are read.
func (m *Metrics) Survey(log *eventlog.Log, workers *roster.Roster, holds *hold.Holds) {
	if m == nil {
		return
	}
	var all []metric.Observable
	gauge := func(name, unit, description string) metric.Float64ObservableGauge {
		made := m.gauge(name, unit, description)
		all = append(all, made)
		return made
	}
	g := &gauges{
		log: log, surveyor: log.Surveyor(), roster: workers, holds: holds,
		surveyed:       gauge("surveyed", "", "Whether this dispatcher could read the other gauges from NATS."),
		running:        gauge("loops.running", "", "Unfinished loops that wait for no person."),
		escalated:      gauge("escalations.open", "", "Loops that wait for a person."),
		escalatedFor:   gauge("escalations.oldest_wait", "s", "How long the oldest of them has waited."),
		poolBacklog:    gauge("pool.backlog", "", "Tasks that wait for a worker."),
		poolWait:       gauge("pool.oldest_wait", "s", "How long the oldest of them has waited."),
		poolRunning:    gauge("pool.running", "", "Tasks that workers hold."),
		workers:        gauge("pool.workers", "", "Workers that were heard from lately."),
		slots:          gauge("pool.slots", "", "Tasks that those workers can run at once."),
		held:           gauge("pool.held", "", "Whether a pause or a monthly cap keeps the pool's tasks back."),
		serviceBacklog: gauge("service.backlog", "", "Steps that a service has not finished."),
		serviceWait:    gauge("service.oldest_wait", "s", "How long the oldest of them has waited."),
	}
	m.observe(g.report, all...)
}

func (g *gauges) report(ctx context.Context, o metric.Observer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.taken) > surveyLife {
		var err error
		failed := !g.taken.IsZero() && g.last == nil
		// A gauge that is missing misleads less than one that is old.
		if g.last, err = g.read(ctx); err != nil && !failed {
			slog.WarnContext(ctx, "backlogs and escalations could not be read in time, so their gauges are missing", "error", err)
		}
		g.taken = time.Now()
	}
	o.ObserveFloat64(g.surveyed, oneIf(g.last != nil))
	for at, value := range g.last {
		labels := []attribute.KeyValue{namespaceKey.String(at.namespace)}
		if at.key != "" {
			labels = append(labels, at.key.String(at.value))
		}
		o.ObserveFloat64(at.gauge, value, with(labels...))
	}
}

func (g *gauges) read(ctx context.Context) (readings, error) {
	if err := g.log.Ready(); errors.Is(err, broker.ErrUnreachable) {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	workers, err := g.roster.All(ctx)
	if err != nil {
		return nil, err
	}
	survey, err := g.surveyor.Survey(ctx, func(pool eventlog.Pool) bool { return len(workers[pool]) > 0 })
	if err != nil {
		return nil, err
	}
	r := readings{}
	if err := g.readBacklogs(ctx, r, survey.Backlogs, workers); err != nil {
		return nil, err
	}
	for namespace, census := range survey.Namespaces {
		g.readCensus(r, namespace, census)
	}
	return r, nil
}

func (g *gauges) readBacklogs(ctx context.Context, r readings, backlogs []eventlog.Backlog, workers map[eventlog.Pool][]*servicev1.Worker) error {
	// Backlogs come in the order of their names, so every dispatcher keeps the same pools apart.
	var pools names
	for _, backlog := range backlogs {
		namespace := backlog.Namespace
		if backlog.Pool == "" {
			r[series{g.serviceBacklog, namespace, serviceKey, backlog.Service}] += float64(backlog.Waiting)
			r.oldest(series{g.serviceWait, namespace, serviceKey, backlog.Service}, backlog.Since)
			continue
		}
		pool, members := pools.label(namespace, poolKey, backlog.Pool).Value.AsString(), workers[eventlog.Pool{Namespace: namespace, Name: backlog.Pool}]
		var slots float64
		for _, worker := range members {
			slots += float64(worker.GetConcurrency())
		}
		r[series{g.poolBacklog, namespace, poolKey, pool}] += float64(backlog.Waiting)
		r[series{g.poolRunning, namespace, poolKey, pool}] += float64(backlog.Running)
		r[series{g.workers, namespace, poolKey, pool}] += float64(len(members))
		r[series{g.slots, namespace, poolKey, pool}] += slots
		r.oldest(series{g.poolWait, namespace, poolKey, pool}, backlog.Since)
		holds, err := g.holds.Why(ctx, eventlog.Pool{Namespace: namespace, Name: backlog.Pool})
		if err != nil {
			return err
		}
		held := series{g.held, namespace, poolKey, pool}
		r[held] = max(r[held], oneIf(len(holds) > 0))
	}
	return nil
}

func (g *gauges) readCensus(r readings, namespace string, census *eventlog.Census) {
	r[series{gauge: g.running, namespace: namespace}] = float64(census.Running)
	note := func(escalation eventlog.Escalation, count float64) {
		reason := Word(escalation.Reason)
		r[series{g.escalated, namespace, reasonKey, reason}] += count
		r.oldest(series{g.escalatedFor, namespace, reasonKey, reason}, escalation.Since)
	}
	for number := range eventsv1.Reason_name {
		if number != 0 {
			note(eventlog.Escalation{Reason: eventsv1.Reason(number)}, 0)
		}
	}
	for _, escalation := range census.Escalations {
		note(escalation, 1)
	}
}

func (r readings) oldest(at series, since time.Time) {
	var wait float64
	if !since.IsZero() {
		wait = time.Since(since).Seconds()
	}
	r[at] = max(r[at], wait)
}
