package broker

import (
	"context"
	"sync"
	"time"
)

// askAgain is far longer than an answer takes, and far shorter than an election.
const askAgain = time.Second

// Ask returns the first answer to a read, which it repeats while none comes: a group without a
// leader swallows requests. The earlier ones stay open, so a slow answer gets through too.
func Ask[T any](ctx context.Context, timeout time.Duration, request func(context.Context) (T, error)) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var first sync.Once
	try := func() {
		own, failure := request(ctx)
		first.Do(func() { answer, err = own, failure })
		cancel()
	}
	defer time.AfterFunc(askAgain, func() {
		for ctx.Err() == nil {
			go try()
			time.Sleep(askAgain)
		}
	}).Stop()
	try()
	return answer, err
}
