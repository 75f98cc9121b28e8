// Package metrics counts what loops do, and reports what waits.
//
// A counter moves in the one process that wrote the fact, so queries sum over
// processes. A gauge is read from NATS by every dispatcher, so they take the maximum.
package metrics

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/exemplar"

	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// maxSeries is for each metric. Past it, the SDK adds all further label sets into one.
	maxSeries = 10_000
	// flushTime is the most that a collector can delay an exit.
	flushTime = time.Second
)

// Config says where a process's metrics go, besides where the OTEL_ variables send them.
type Config struct {
	// Services are those that the process runs.
	Services []string
	// Scraped makes Handler work.
	Scraped bool
	// Warn hears why metrics are not exported, which stops no loop.
	Warn func(text string)
}

// Metrics are one process's. A nil one records nothing.
type Metrics struct {
	// Handler answers a scrape.
	Handler http.Handler

	services []string
	provider *sdk.MeterProvider
	meter    metric.Meter
	closing  atomic.Bool
}

// Open returns nil if nobody would read the metrics. It dials nothing.
func Open(ctx context.Context, config Config) *Metrics {
	var options []sdk.Option
	if pusher, err := newPusher(ctx, config.Warn); err != nil {
		config.Warn(fmt.Sprintf("metrics are not exported: %v", err))
	} else if pusher != nil {
		options = append(options, sdk.WithReader(sdk.NewPeriodicReader(pusher)))
	}
	m := &Metrics{services: config.Services}
	if config.Scraped {
		reader, handler := newScraped()
		m.Handler, options = handler, append(options, sdk.WithReader(reader))
	}
	if len(options) == 0 {
		return nil
	}
	var service string
	if len(config.Services) == 1 {
		service = config.Services[0]
	}
	m.provider = sdk.NewMeterProvider(append(options,
		sdk.WithResource(telemetry.Resource(service)), sdk.WithCardinalityLimit(maxSeries), sdk.WithExemplarFilter(exemplar.AlwaysOffFilter))...)
	m.meter = m.provider.Meter("github.com/agentloop-dev/agentloop")
	return m
}

// ReportReady gives each of the process's services a gauge that follows check.
func (m *Metrics) ReportReady(check func() error) {
	if m == nil {
		return
	}
	ready := m.gauge("ready", "", "Whether a process of the service is ready.")
	m.observe(func(_ context.Context, o metric.Observer) {
		for _, service := range m.services {
			o.ObserveFloat64(ready, oneIf(check() == nil), with(serviceKey.String(service)))
		}
	}, ready)
}

// ReportConfig gives the process a gauge that follows refused.
func (m *Metrics) ReportConfig(refused func() bool) {
	if m == nil {
		return
	}
	gauge := m.gauge("config.refused", "", "Whether the process goes by an older config than the one in its file.")
	m.observe(func(_ context.Context, o metric.Observer) { o.ObserveFloat64(gauge, oneIf(refused())) }, gauge)
}

// Close sends the counts that are unsent.
func (m *Metrics) Close() {
	if m == nil {
		return
	}
	m.closing.Store(true)
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	_ = m.provider.Shutdown(ctx) // the pusher has warned
}

const prefix = "agentloop."

func (m *Metrics) counter(name, description string) metric.Float64Counter {
	return must(m.meter.Float64Counter(prefix+name, metric.WithDescription(description)))
}

func (m *Metrics) histogram(name, unit, description string, bounds []float64) metric.Float64Histogram {
	return must(m.meter.Float64Histogram(prefix+name, metric.WithUnit(unit), metric.WithDescription(description), metric.WithExplicitBucketBoundaries(bounds...)))
}

func (m *Metrics) gauge(name, unit, description string) metric.Float64ObservableGauge {
	return must(m.meter.Float64ObservableGauge(prefix+name, metric.WithUnit(unit), metric.WithDescription(description)))
}

// observe leaves the gauges out of the last export, by which time NATS is gone.
func (m *Metrics) observe(report func(context.Context, metric.Observer), gauges ...metric.Observable) {
	must(m.meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		if !m.closing.Load() {
			report(ctx, o)
		}
		return nil
	}, gauges...))
}

// must is for what fails only by a mistake in this package's constants.
func must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

func with(labels ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributeSet(attribute.NewSet(labels...))
}

func oneIf(so bool) float64 {
	if so {
		return 1
	}
	return 0
}
