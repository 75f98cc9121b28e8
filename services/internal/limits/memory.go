package limits

import (
	"context"
	"maps"
	"sync"
	"time"
)

// memoryStore keeps a bucket for each rate that an operator has set, so they are few.
type memoryStore struct {
	mu        sync.Mutex
	buckets   map[Key]bucket
	coolDowns map[Key]CoolDown
}

type bucket struct {
	used float64
	// at is in Unix milliseconds.
	at int64
}

func newMemoryStore() *memoryStore {
	return &memoryStore{buckets: map[Key]bucket{}, coolDowns: map[Key]CoolDown{}}
}

func (m *memoryStore) draw(_ context.Context, rate Rate, amount, most float64, now time.Time) (float64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := m.buckets[rate.Key]
	at := max(now.UnixMilli(), last.at)
	used := max(last.used-float64(at-last.at)*float64(rate.PerMinute)/60000, 0) + amount
	if amount > 0 && used <= most {
		m.buckets[rate.Key] = bucket{used, at}
	}
	return used, nil
}

func (m *memoryStore) extend(_ context.Context, key Key, wanted CoolDown, now time.Time) (CoolDown, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if wanted.Until.After(m.coolDowns[key].Until) {
		m.coolDowns[key] = wanted
	}
	maps.DeleteFunc(m.coolDowns, func(_ Key, old CoolDown) bool { return !old.Until.After(now) })
	return m.coolDowns[key], nil
}
