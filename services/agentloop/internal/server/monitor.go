package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/metrics"
)

// openMetrics returns a daemon's metrics.
func openMetrics(ctx context.Context, scraped bool, services ...string) *metrics.Metrics {
	return metrics.Open(ctx, metrics.Config{Services: services, Scraped: scraped, Warn: func(text string) { slog.Warn(text) }})
}

// serveMetrics returns what the main port answers to /metrics. Tenants reach that
// port, and the metrics tell of every namespace, so only --no-auth shows them there.
func (s *server) serveMetrics(ctx context.Context) (http.Handler, error) {
	s.metrics = openMetrics(ctx, s.NoAuth || s.MetricsListen != "", s.Services...)
	s.onStop(s.metrics.Close)
	if s.MetricsListen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.MetricsListen)
		if err != nil {
			return nil, fmt.Errorf("%w; give another --metrics-listen", err)
		}
		routes := http.NewServeMux()
		routes.Handle("GET /metrics", s.metrics.Handler)
		web := serveWeb(listener, routes)
		s.onStop(func() { _ = web.Close() })
	}
	if s.NoAuth {
		return s.metrics.Handler, nil
	}
	if s.MetricsListen == "" {
		slog.InfoContext(ctx, "/metrics tells only of this process, since tenants can read it; --metrics-listen serves the loops' metrics too")
	}
	return promhttp.Handler(), nil
}

// monitor has the loops' transitions logged and counted.
func (s *server) monitor(w node.Wiring) {
	w.Log.Observe(logTransition)
	s.metrics.Count(w.Log)
	if s.runs("gateway", "dispatcher") {
		s.metrics.ReportConfig(s.tenants.Refused)
	}
	if s.runs("dispatcher") {
		s.metrics.Survey(w.Log, w.Roster, w.Holds)
	}
}
