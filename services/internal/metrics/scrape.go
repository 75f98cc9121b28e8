package metrics

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	model "github.com/prometheus/client_model/go"
	bridge "go.opentelemetry.io/otel/exporters/prometheus"
	sdk "go.opentelemetry.io/otel/sdk/metric"
)

const (
	// scraperHeader is sent by Prometheus and the agents that scrape as it does.
	scraperHeader = "X-Prometheus-Scrape-Timeout-Seconds"
	maxScrapers   = 64
	// A scraper that first comes later than this may hold samples from under another address.
	youth = 2 * time.Minute
)

// scraped answers scrapes. To rate(), a counter that is born at 1 has not risen,
// and labels that users choose cannot be set to 0 in advance. So a scraper is shown
// each series at 0 the first time, and its value from then on.
type scraped struct {
	registry *prometheus.Registry
	started  time.Time

	mu sync.Mutex
	// Scrapes are numbered. born holds the first to find each series, and last each scraper's latest.
	scrapes uint64
	born    map[string]uint64
	last    *lru.Cache[string, uint64]
}

func newScraped() (sdk.Reader, http.Handler) {
	s := &scraped{registry: prometheus.NewRegistry(), started: time.Now(), born: map[string]uint64{}, last: must(lru.New[string, uint64](maxScrapers))}
	return must(bridge.New(bridge.WithRegisterer(s.registry), bridge.WithoutScopeInfo())), s
}

func (s *scraped) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	own := prometheus.GathererFunc(func() ([]*model.MetricFamily, error) {
		families, err := s.registry.Gather()
		if r.Header.Get(scraperHeader) != "" {
			scraper, _, _ := net.SplitHostPort(r.RemoteAddr)
			s.zeroNew(scraper, families)
		}
		return families, err
	})
	promhttp.HandlerFor(prometheus.Gatherers{own, prometheus.DefaultGatherer}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (s *scraped) zeroNew(scraper string, families []*model.MetricFamily) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scrapes++
	shown, known := s.last.Get(scraper)
	if !known && time.Since(s.started) > youth {
		shown = s.scrapes
	}
	s.last.Add(scraper, s.scrapes)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if series.GetCounter() == nil && series.GetHistogram() == nil {
				continue
			}
			name := nameOf(family, series)
			if s.born[name] == 0 {
				s.born[name] = s.scrapes
			}
			if s.born[name] > shown {
				zero(series)
			}
		}
	}
}

func nameOf(family *model.MetricFamily, series *model.Metric) string {
	parts := []string{family.GetName()}
	for _, label := range series.GetLabel() {
		parts = append(parts, label.GetName(), label.GetValue())
	}
	return strings.Join(parts, "\xff")
}

func zero(series *model.Metric) {
	if counter := series.GetCounter(); counter != nil {
		counter.Value = new(0.0)
		return
	}
	histogram := series.GetHistogram()
	histogram.SampleCount, histogram.SampleSum = new(uint64(0)), new(0.0)
	for _, bucket := range histogram.GetBucket() {
		bucket.CumulativeCount = new(uint64(0))
	}
}
