package listing

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

// redisPause is how long Redis is left alone after a failure, so that few lists wait for its time-out.
const redisPause = 5 * time.Second

// fallback asks the log when Redis fails. Keys, and so page tokens, are the same in both.
type fallback struct {
	first, second Index
	pause         time.Duration
	// failed is when Redis last failed, unless it has answered since.
	failed atomic.Pointer[time.Time]
}

func (f *fallback) Find(ctx context.Context, query Query) ([]Entry, error) {
	if failed := f.failed.Load(); failed == nil || time.Since(*failed) >= f.pause {
		found, err := f.first.Find(ctx, query)
		if _, inRedis := errors.AsType[redisError](err); !inRedis || ctx.Err() != nil {
			if err == nil && f.failed.Swap(nil) != nil {
				slog.InfoContext(ctx, "lists use Redis again")
			}
			return found, err
		}
		if f.failed.Swap(new(time.Now())) == nil {
			slog.WarnContext(ctx, "lists read the log until Redis answers", "error", err)
		}
	}
	return f.second.Find(ctx, query)
}
