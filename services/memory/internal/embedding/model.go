// Package embedding finds the cases that mean what a query means, by the vectors
// of an OpenAI-compatible endpoint. See docs/ranking.md.
package embedding

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

const (
	requestTimeout = 10 * time.Second
	// After a failure the endpoint is left alone for a while, which doubles until it answers again.
	firstRest, longestRest = 5 * time.Second, 2 * time.Minute
)

// Config says which model to ask.
type Config struct {
	settings.Embeddings
	Tracer trace.Tracer
}

// Model is an endpoint, and what has been learnt of its limits and its health.
// It is safe for concurrent use.
type Model struct {
	config  Config
	service openai.EmbeddingService
	address string
	masker  *secret.Masker
	timeout time.Duration

	life    context.Context //nolint:containedctx // work outlasts the call that began it
	end     context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// A request holds at most batch texts of window bytes each.
	batch, window int
	failure       error
	rest          time.Duration
	restUntil     time.Time
}

// NewModel dials nothing.
func NewModel(config Config) *Model {
	options := []option.RequestOption{option.WithBaseURL(config.BaseURL)}
	if config.Key != "" {
		options = append(options, option.WithAPIKey(config.Key))
	}
	// A query string may hold a key.
	address, _, _ := strings.Cut(config.BaseURL, "?")
	m := &Model{
		config: config, service: openai.NewEmbeddingService(options...), address: address, masker: secret.New(config.Key),
		timeout: requestTimeout, batch: maxBatch, window: maxText,
	}
	m.life, m.end = context.WithCancel(context.Background())
	return m
}

// Close ends the requests under way.
func (m *Model) Close() {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.working.Wait()
}

// detach runs work in ctx's trace, but until Close, however soon the caller gives up.
func (m *Model) detach(ctx context.Context, work func(context.Context)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return
	}
	m.working.Go(func() {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(m.life, cancel)()
		work(ctx)
	})
}

// resting returns the last failure, while it is too soon to try again.
func (m *Model) resting() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.config.NeedsKey && m.config.Key == "" {
		return fmt.Errorf("%s needs a key; export %s", m.address, m.config.KeyVariable)
	}
	if time.Now().Before(m.restUntil) {
		return m.failure
	}
	return nil
}

// note records how a call went. Those that fail together count once.
func (m *Model) note(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(m.restUntil):
	case err == nil:
		m.rest = 0
	default:
		m.rest = min(max(2*m.rest, firstRest), longestRest)
		m.failure, m.restUntil = err, now.Add(m.rest)
	}
}
