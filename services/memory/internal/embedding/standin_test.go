package embedding

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

var synonyms = strings.NewReplacer("penny", "cent", "bill", "invoice", "硬貨", "cent")

// standIn is an endpoint whose vectors are sums of a random one for each word.
type standIn struct {
	*httptest.Server
	t  *testing.T
	js jetstream.JetStream

	mu        sync.Mutex
	dimension int
	// crowd is added to every dimension, as by models whose cosines are all high.
	crowd float64
	// englishOnly makes all Japanese alike.
	englishOnly bool
	// intercept may answer instead.
	intercept func(w http.ResponseWriter, r *http.Request, texts []string) bool
	requests  int
	embedded  []string
}

func newStandIn(t *testing.T) *standIn {
	t.Helper()
	s := &standIn{t: t, js: natstest.JetStream(t), dimension: 200}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || slices.Contains(request.Input, "") {
		s.t.Errorf("a bad request: %q, %v", request.Input, err)
	}
	s.mu.Lock()
	s.requests++
	intercept := s.intercept
	s.mu.Unlock()
	if intercept != nil && intercept(w, r, request.Input) {
		return
	}
	var data []any
	s.with(func() {
		s.embedded = append(s.embedded, request.Input...)
		for i, text := range slices.Backward(request.Input) {
			data = append(data, map[string]any{"index": i, "embedding": s.vector(text)})
		}
	})
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}

func (s *standIn) vector(text string) []float64 {
	words := strings.Fields(synonyms.Replace(strings.ToLower(text)))
	if s.englishOnly && isJapanese(text) {
		words = append(words, "unknown", "unknown")
	}
	sum := make([]float64, s.dimension)
	for _, word := range words {
		hash := fnv.New64()
		_, _ = hash.Write([]byte(word))
		random := rand.New(rand.NewPCG(hash.Sum64(), 0)) //nolint:gosec // a word's vector must never change
		for i := range sum {
			sum[i] += random.NormFloat64() + s.crowd
		}
	}
	return sum
}

// taken returns the texts embedded since the last call, but for the probes.
func (s *standIn) taken() (texts []string) {
	s.with(func() { texts, s.embedded = s.embedded, nil })
	slices.Sort(texts)
	return slices.DeleteFunc(texts, func(text string) bool { return slices.Contains(probes, text) })
}

// process is a memory service, new or started again.
type process struct {
	*Finder
	t      *testing.T
	corpus *Corpus
}

func (s *standIn) start(model string, cases ...string) process {
	m := NewModel(Config{settings.Embeddings{Model: model, BaseURL: s.URL, Key: "the-endpoints-key", KeyVariable: "MY_KEY"}, noop.Tracer{}})
	s.t.Cleanup(m.Close)
	corpus := &Corpus{}
	for _, text := range cases {
		corpus.Texts = append(corpus.Texts, &Text{Read: func() string { return text }})
	}
	return process{m.Finder(s.js, 1, "team"), s.t, corpus}
}

var patient = Patience{Backlog: time.Minute, Total: time.Minute, Eager: true}

func (p process) try(query string, patience Patience) (found []int, err error) {
	near, err := p.Near(p.t.Context(), p.corpus, []string{query, ""}, patience)
	for _, neighbour := range near[query] {
		if neighbour.Lift > 0.4 {
			found = append(found, neighbour.Document)
		}
	}
	return found, err
}

func (p process) finds(query string, want ...int) {
	p.t.Helper()
	if got, err := p.try(query, patient); err != nil || !slices.Equal(got, want) {
		p.t.Errorf("%.50q found %v, %v; want %v", query, got, err, want)
	}
}

func (p process) fails(query string, patience Patience, want string) {
	p.t.Helper()
	if got, err := p.try(query, patience); got != nil || err == nil || !strings.Contains(err.Error(), want) {
		p.t.Errorf("%.50q found %v, %v; want %q", query, got, err, want)
	}
}
