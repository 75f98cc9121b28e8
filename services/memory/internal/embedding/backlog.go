package embedding

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// firstBatch is small enough for any machine to answer in time. Later ones grow while answers come quickly.
const firstBatch = 8

// BacklogError says that cases are still being embedded.
type BacklogError struct{ Left, Cases int }

func (e BacklogError) Error() string {
	return fmt.Sprintf("%d of %d cases have yet to be embedded", e.Left, e.Cases)
}

// job finds vectors for the texts that lack one. A Finder runs one at a time.
type job struct {
	done chan struct{}
	err  error
	// left counts the texts, and overdue says that a caller has given up waiting.
	left    int
	overdue bool
}

// spaceOf returns the corpus's space once every text has its vector. Those
// that have one would otherwise outrank those that have none.
func (f *Finder) spaceOf(ctx context.Context, corpus *Corpus, deadline time.Time, eager bool) (*space, error) {
	for {
		s, running, overdue := f.advance(ctx, corpus)
		if s != nil {
			return s, nil
		}
		if overdue && !eager {
			deadline = time.Time{}
		}
		select {
		case <-running.done:
			if running.err != nil {
				return nil, running.err
			}
		case <-time.After(time.Until(deadline)):
			f.mu.Lock()
			defer f.mu.Unlock()
			running.overdue = true
			return nil, BacklogError{min(running.left, len(corpus.Texts)), len(corpus.Texts)}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// advance returns the corpus's space, or else the job to wait for.
func (f *Finder) advance(ctx context.Context, corpus *Corpus) (s *space, running *job, overdue bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if corpus.space != nil && len(corpus.space.centre) == f.dimension {
		return corpus.space, nil, false
	}
	if f.job != nil {
		return nil, f.job, f.job.overdue
	}
	var missing []*Text
	vectorsOf := func(texts []*Text) []*vector {
		vectors := make([]*vector, len(texts))
		for i, text := range texts {
			if vectors[i] = text.vector; !fits(text.vector, f.dimension) {
				missing = append(missing, text)
			}
		}
		return vectors
	}
	if cases, probes := vectorsOf(corpus.Texts), vectorsOf(f.probes); len(missing) == 0 {
		corpus.space = newSpace(cases, probes, f.dimension)
		return corpus.space, nil, false
	}
	started := &job{done: make(chan struct{}), left: len(missing)}
	f.job = started
	f.model.detach(ctx, func(ctx context.Context) {
		started.err = f.fill(ctx, started, missing)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.job = nil
		close(started.done)
	})
	return nil, started, false
}

// wanted is a text on its way to a vector.
type wanted struct {
	*Text
	key key
}

// fill takes what it can from the cache, and adds the rest to it batch by batch, so that no work is lost.
func (f *Finder) fill(ctx context.Context, running *job, missing []*Text) error {
	if err := f.model.resting(); err != nil {
		return err
	}
	if err := f.cache.open(ctx); err != nil {
		return err
	}
	queue := make([]wanted, len(missing))
	for i, text := range missing {
		queue[i] = wanted{text, keyOf(cut(text.Read(), 8*maxText))}
	}
	// Replicas that start together would otherwise embed the same cases in step.
	rand.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
	for size, retries, resized := firstBatch, 0, false; ; retries = 2 {
		if err := f.cache.catchUp(ctx); err != nil {
			return err
		}
		if queue = f.takeCached(running, queue); len(queue) == 0 {
			return nil
		}
		began := time.Now()
		switch err := f.embedSome(ctx, queue[:min(size, len(queue))], retries); {
		case errors.Is(err, errResized) && resized:
			return f.unsteady()
		case errors.Is(err, errResized):
			resized = true
		case err != nil:
			return err
		case time.Since(began) < f.model.timeout/4:
			size = min(2*size, maxBatch)
		case time.Since(began) > f.model.timeout/2:
			size = max(size/2, 1)
		}
	}
}

// takeCached returns the texts that still lack a vector.
func (f *Finder) takeCached(running *job, queue []wanted) []wanted {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dimension == 0 {
		f.dimension = f.cache.latestDimension
	}
	empty := keyOf("")
	queue = slices.DeleteFunc(queue, func(text wanted) bool {
		if text.vector = f.cache.vectors[sizedKey{text.key, f.dimension}]; text.key == empty {
			text.vector = blank
		}
		return text.vector != nil
	})
	running.left = len(queue)
	return queue
}

func (f *Finder) embedSome(ctx context.Context, batch []wanted, retries int) error {
	if err := f.model.resting(); err != nil {
		return err
	}
	var texts []string
	var keys []key
	for _, text := range batch {
		if !slices.Contains(keys, text.key) {
			keys, texts = append(keys, text.key), append(texts, prepare(text.Read()))
		}
	}
	vectors, err := f.model.embed(ctx, texts, retries)
	if f.model.note(err); err != nil {
		return err
	}
	f.mu.Lock()
	before := f.dimension
	for _, v := range vectors {
		if v != blank {
			f.dimension = len(v.values)
		}
	}
	dimension := f.dimension
	f.mu.Unlock()
	if err := f.cache.add(ctx, dimension, keys, vectors); err != nil || before == 0 || before == dimension {
		return err
	}
	return errResized
}
