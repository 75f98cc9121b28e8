package embedding

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	// maxText is about the 512 tokens that most small models take.
	maxText = 2000
	// leastText fits any model, so a text refused at this length is refused for another reason.
	leastText = 100
	// maxBatch texts stay well within OpenAI's 300,000 tokens a request.
	maxBatch = 64
)

// prepare returns text as it is sent. Secrets are masked before the cut, since half of one cannot be recognised.
func prepare(text string) string {
	return cut(strings.TrimSpace(secret.Own().Text(cut(text, 8*maxText))), maxText)
}

func cut(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

func (m *Model) limits() (batch, window int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.batch, m.window
}

func (m *Model) lower(batch, window int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.batch, m.window = min(m.batch, batch), min(m.window, window)
}

// embed returns a vector for each text. Servers word their limits in too many
// ways to read, so it finds them by asking for less.
func (m *Model) embed(ctx context.Context, texts []string, retries int) ([]*vector, error) {
	batch, window := m.limits()
	if len(texts) > batch {
		return m.embedBy(ctx, texts, batch, retries)
	}
	sent := make([]string, len(texts))
	for i, text := range texts {
		sent[i] = cut(m.masker.Text(text), window)
	}
	vectors, err := m.request(ctx, sent, retries)
	if _, refused := errors.AsType[refusedError](err); !refused {
		return vectors, err
	}
	if len(texts) == 1 {
		return m.embedShorter(ctx, sent[0], retries)
	}
	half := (len(texts) + 1) / 2
	vectors, err = m.embedBy(ctx, texts, half, retries)
	if _, now := m.limits(); err == nil && now == window && !slices.Contains(vectors, blank) {
		m.lower(half, window)
	}
	return vectors, err
}

func (m *Model) embedBy(ctx context.Context, texts []string, batch, retries int) (vectors []*vector, err error) {
	for some := range slices.Chunk(texts, batch) {
		more, err := m.embed(ctx, some, retries)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

// embedShorter gives up on a text that is refused at any length while others pass.
func (m *Model) embedShorter(ctx context.Context, text string, retries int) ([]*vector, error) {
	for length := len(text) * 2 / 3; length >= leastText; length = length * 2 / 3 {
		vectors, err := m.request(ctx, []string{cut(text, length)}, retries)
		if err == nil {
			// One odd text must not cut all the others to nothing.
			m.lower(maxBatch, max(length, maxText/4))
		}
		if _, refused := errors.AsType[refusedError](err); !refused {
			return vectors, err
		}
	}
	_, err := m.request(ctx, probes[:1], retries)
	return []*vector{blank}, err
}
