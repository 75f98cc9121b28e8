package link

import (
	"context"
	"time"
)

// Hedge returns the first answer to a call that is safe to repeat. A frozen replica
// never answers, so while none has come the call is made again, ever less often, and may reach another.
func Hedge(ctx context.Context, patience time.Duration, call func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan error, 1)
	for ; ; patience *= 2 {
		go func() {
			select {
			case answers <- call(ctx):
			default:
			}
		}()
		select {
		case err := <-answers:
			return err
		case <-time.After(patience):
		}
	}
}
