// Package limits holds what all replicas must respect together: rates, and
// providers' cool-downs. Losing it loses nothing but a little patience.
package limits

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// redisPatience bounds a call to Redis, and redisRest is how long it is left alone after a failure.
	redisPatience = time.Second
	redisRest     = 3 * time.Second
)

// Key names one limit of one namespace.
type Key struct{ Namespace, Name string }

// Rate is a bucket that holds a minute's worth, and refills evenly.
type Rate struct {
	Key
	PerMinute int64
}

// CoolDown is a time during which a provider is left alone.
type CoolDown struct {
	Until time.Time
	Cause string
}

// store is one place where limits are kept.
type store interface {
	// draw takes amount from the bucket, unless that would leave more than most
	// used. It returns how much is used with amount, taken or not.
	draw(ctx context.Context, rate Rate, amount, most float64, now time.Time) (float64, error)
	extend(ctx context.Context, key Key, wanted CoolDown, now time.Time) (CoolDown, error)
}

// Limiter is safe for concurrent use, and never fails: while Redis does, each
// process counts by itself.
type Limiter struct {
	local  *memoryStore
	shared store

	mu sync.Mutex
	// retry is when Redis is next tried. It is zero while Redis answers.
	retry time.Time
}

// New returns a Limiter that counts in Redis, or in this process if client is nil.
func New(client redis.UniversalClient) *Limiter {
	limiter := &Limiter{local: newMemoryStore()}
	if client != nil {
		limiter.shared = redisStore{client}
	}
	return limiter
}

// Take takes one from a bucket and returns zero, or else how long it is until there is one.
func (l *Limiter) Take(ctx context.Context, rate Rate, now time.Time) time.Duration {
	return l.draw(ctx, rate, 1, float64(rate.PerMinute), now)
}

// Charge takes what has been used already, which may leave the bucket in debt.
// It returns how long the debt lasts. An amount of zero only asks.
func (l *Limiter) Charge(ctx context.Context, rate Rate, amount int64, now time.Time) time.Duration {
	const anyDebt = 1 << 62
	return l.draw(ctx, rate, float64(max(amount, 0)), anyDebt, now)
}

func (l *Limiter) draw(ctx context.Context, rate Rate, amount, most float64, now time.Time) time.Duration {
	if rate.PerMinute <= 0 {
		return 0
	}
	var used float64
	l.use(ctx, now, func(ctx context.Context, s store) (err error) {
		used, err = s.draw(ctx, rate, amount, most, now)
		return err
	})
	if over := used - float64(rate.PerMinute); over > 0 {
		return rate.refill(over)
	}
	return 0
}

// refill returns how long the bucket takes to regain an amount, rounded up.
func (r Rate) refill(amount float64) time.Duration {
	const year = 365 * 24 * 60
	return time.Duration(min(amount/float64(r.PerMinute), year)*float64(time.Minute)).Truncate(time.Millisecond) + time.Millisecond
}

// Extend makes a cool-down last at least as long as wanted, and returns the one
// in force. That is the zero CoolDown if the provider may be called now.
func (l *Limiter) Extend(ctx context.Context, key Key, wanted CoolDown, now time.Time) (current CoolDown) {
	// This process's copy outlasts an emptied Redis, and is put back.
	wanted, _ = l.local.extend(ctx, key, CoolDown{time.UnixMilli(wanted.Until.UnixMilli()), wanted.Cause}, now)
	l.use(ctx, now, func(ctx context.Context, s store) (err error) {
		current, err = s.extend(ctx, key, wanted, now)
		return err
	})
	return current
}

// use calls do with Redis, or failing that, with this process's own store.
func (l *Limiter) use(ctx context.Context, now time.Time, do func(context.Context, store) error) {
	if l.shared != nil && l.mayTry(now) {
		// A caller that has gone says nothing of Redis.
		bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisPatience)
		defer cancel()
		err := do(bounded, l.shared)
		if l.note(ctx, err, now); err == nil {
			return
		}
	}
	_ = do(ctx, l.local) // never fails
}

// mayTry lets one call at a time find out whether Redis is back.
func (l *Limiter) mayTry(now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Before(l.retry) {
		return false
	}
	if !l.retry.IsZero() {
		l.retry = now.Add(redisRest)
	}
	return true
}

func (l *Limiter) note(ctx context.Context, err error, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch answered := l.retry.IsZero(); {
	case err != nil && answered:
		l.retry = now.Add(redisRest)
		slog.WarnContext(ctx, "Redis does not answer, so limits count in this process alone", "error", err)
	case err == nil && !answered:
		l.retry = time.Time{}
		slog.InfoContext(ctx, "Redis answers again, so limits are shared again")
	}
}
