// Package sleep waits without outlasting a context.
package sleep

import (
	"context"
	"time"
)

// For reports whether the wait lasted its length before ctx ended.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
