package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

type stored struct {
	Subject    string
	Hdrs, Data []byte
}

// readStream asks the leader for each message by its number, so it trusts no consumer and no follower.
func readStream(ctx context.Context, c *cluster, name string) ([]*stored, error) {
	var messages []*stored
	err := c.ask(ctx, func(ctx context.Context) error {
		stream, err := c.js.Stream(ctx, name)
		if err == nil {
			messages = make([]*stored, stream.CachedInfo().State.LastSeq)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(32)
	for i := range messages {
		group.Go(func() error {
			return c.ask(ctx, func(ctx context.Context) error {
				reply, err := c.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+name, fmt.Appendf(nil, `{"seq":%d}`, i+1))
				if err != nil {
					return err
				}
				var answer struct {
					Error   *jetstream.APIError
					Message *stored
				}
				if err = json.Unmarshal(reply.Data, &answer); answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
					return answer.Error
				}
				messages[i] = answer.Message
				return err
			})
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(messages, func(message *stored) bool { return message == nil }), err
}
