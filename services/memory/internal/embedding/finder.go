package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// keptQueries spares Plan, and each of its stages, what Learn has just asked.
const keptQueries = 4096

// Text is what is embedded of one case. It belongs to one Finder.
type Text struct {
	// Read returns the text, or "" for a case that is never to be found. It is called only if the vector is needed.
	Read   func() string
	vector *vector
}

// Corpus is the cases at one moment. Neighbours name them by position.
type Corpus struct {
	Texts []*Text
	space *space
}

// Patience is how long a caller can wait.
type Patience struct {
	// Backlog bounds the wait for cases, and Total that for the queries too.
	Backlog, Total time.Duration
	// Eager callers wait even for a backlog that has outlasted another's patience.
	Eager bool
}

// Finder serves one namespace. It is safe for concurrent use.
type Finder struct {
	model   *Model
	queries *lru.Cache[string, *vector]
	// cache belongs to the job.
	cache *cache

	// mu also guards what Finder keeps in each Text and Corpus.
	mu     sync.Mutex
	probes []*Text
	job    *job
	// dimension is that of the endpoint's last answer, or else of the cache's last vector.
	dimension int
}

// Finder returns one whose cache lies in js.
func (m *Model) Finder(js jetstream.JetStream, replicas int, namespace string) *Finder {
	queries, _ := lru.New[string, *vector](keptQueries) // fails only for a size below 1
	f := &Finder{model: m, queries: queries, cache: newCache(js, replicas, namespace, m.config.Model)}
	for _, probe := range probes {
		f.probes = append(f.probes, &Text{Read: func() string { return probe }})
	}
	return f
}

// Near returns, by query, the cases nearest to it. An error says why some or
// all queries have none, and is worth no more than a warning.
func (f *Finder) Near(ctx context.Context, corpus *Corpus, queries []string, patience Patience) (map[string][]rank.Neighbour, error) {
	sent := map[string]string{}
	for _, query := range queries {
		if _, met := sent[query]; !met {
			sent[query] = prepare(query)
		}
	}
	if !slices.ContainsFunc(queries, func(query string) bool { return sent[query] != "" }) || len(corpus.Texts) == 0 {
		return nil, nil
	}
	began := time.Now()
	// The second turn is for a model that has been replaced under the same name.
	for range 2 {
		s, err := f.spaceOf(ctx, corpus, began.Add(patience.Backlog), patience.Eager)
		if err != nil {
			return nil, err
		}
		var texts []string
		var unread error
		for _, text := range sent {
			if !s.readsJapanese && isJapanese(text) {
				unread = fmt.Errorf("%s cannot tell Japanese texts apart; set embeddings.model to a multilingual one", f.model.config.Model)
			} else if text != "" {
				texts = append(texts, text)
			}
		}
		vectors, err := f.vectorsOf(ctx, texts, len(s.centre), began, patience.Total)
		if errors.Is(err, errResized) {
			continue
		} else if err != nil {
			return nil, err
		}
		near := map[string][]rank.Neighbour{}
		for query, text := range sent {
			if v := vectors[text]; v != nil && v != blank {
				near[query] = s.nearest(v)
			}
		}
		return near, unread
	}
	return nil, f.unsteady()
}

var errResized = errors.New("the model's dimension has changed")

func (f *Finder) unsteady() error {
	err := fmt.Errorf("the length of the vectors from %s keeps changing; serve one model as %s", f.model.address, f.model.config.Model)
	f.model.note(err)
	return err
}

// vectorsOf asks only for the queries that it has not met. A late answer is kept for the next caller.
func (f *Finder) vectorsOf(ctx context.Context, texts []string, dimension int, began time.Time, patience time.Duration) (map[string]*vector, error) {
	vectors := map[string]*vector{}
	texts = slices.DeleteFunc(texts, func(text string) bool {
		vectors[text], _ = f.queries.Get(text)
		return fits(vectors[text], dimension)
	})
	if len(texts) == 0 {
		return vectors, nil
	}
	if err := f.model.resting(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	f.model.detach(ctx, func(ctx context.Context) {
		answers, err := f.model.embed(ctx, texts, 0)
		f.model.note(err)
		for i := 0; err == nil && i < len(texts); i++ {
			f.queries.Add(texts[i], answers[i])
			if vectors[texts[i]] = answers[i]; !fits(answers[i], dimension) {
				f.resize(len(answers[i].values))
				err = errResized
			}
		}
		done <- err
	})
	select {
	case err := <-done:
		return vectors, err
	case <-time.After(max(time.Until(began.Add(patience)), patience/3)):
		err := f.model.tooSlow(patience)
		f.model.note(err)
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func fits(v *vector, dimension int) bool {
	return v == blank || v != nil && len(v.values) == dimension
}

func (f *Finder) resize(dimension int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dimension = dimension
}
