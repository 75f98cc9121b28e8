package metrics

import (
	"context"
	"fmt"
	"sync/atomic"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// pusher exports by OTLP, and warns once for each outage.
type pusher struct {
	sdk.Exporter
	warn    func(text string)
	failing atomic.Bool
}

// newPusher returns nil if no collector is named. It never tries an export
// again: the next one holds the same totals, and an exit should not wait.
func newPusher(ctx context.Context, warn func(text string)) (*pusher, error) {
	p := &pusher{warn: warn}
	protocol, err := telemetry.ProtocolFor("METRICS")
	switch protocol {
	case telemetry.GRPC:
		p.Exporter, err = otlpmetricgrpc.New(ctx, otlpmetricgrpc.WithRetry(otlpmetricgrpc.RetryConfig{}))
	case telemetry.HTTP:
		p.Exporter, err = otlpmetrichttp.New(ctx, otlpmetrichttp.WithRetry(otlpmetrichttp.RetryConfig{}))
	default:
		return nil, err
	}
	return p, err
}

func (p *pusher) Export(ctx context.Context, metrics *metricdata.ResourceMetrics) error {
	if len(metrics.ScopeMetrics) == 0 {
		return nil
	}
	err := p.Exporter.Export(ctx, metrics)
	if failed := p.failing.Swap(err != nil); err != nil && !failed {
		p.warn(secret.Own().Text(fmt.Sprintf("metrics could not be exported: %v; check OTEL_EXPORTER_OTLP_ENDPOINT, or set OTEL_METRICS_EXPORTER=none", err)))
	}
	return nil
}
