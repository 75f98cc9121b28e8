package console

import (
	"context"
	"errors"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// quiet is how long a page waits before it asks again anyway: no event tells that a loop's command has gone.
const quiet = 10 * time.Second

// changes answers once the namespace, or one loop, has moved on from a cursor.
// It tells only where the log now ends, so a page costs the same however busy that is.
func (c *console) changes(ctx context.Context, r request) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, quiet)
	defer cancel()
	watch := c.watchNamespace
	if r.Has("id") {
		watch = c.watchLoop
	}
	cursor := r.Get("cursor")
	next, err := watch(ctx, r)
	for err == nil && cursor == r.Get("cursor") {
		cursor, err = next()
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || status.Code(err) == codes.DeadlineExceeded {
		cursor, err = r.Get("cursor"), nil
	}
	return map[string]string{"cursor": cursor}, err
}

type cursors func() (string, error)

func (c *console) watchNamespace(ctx context.Context, r request) (cursors, error) {
	stream, err := c.gateway.WatchEvents(ctx, &servicev1.WatchEventsRequest{Namespace: r.namespace})
	return func() (string, error) {
		response, err := stream.Recv()
		return response.GetCursor(), err
	}, err
}

func (c *console) watchLoop(ctx context.Context, r request) (cursors, error) {
	now, err := c.gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Namespace: r.namespace, Id: r.Get("id")})
	if err != nil {
		return nil, err
	}
	stream, err := c.gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Namespace: r.namespace, Id: r.Get("id"), AfterSeq: now.GetLoop().GetSeq()})
	seq, ended := now.GetLoop().GetSeq(), false
	return func() (string, error) {
		if ended {
			<-ctx.Done()
			return "", ctx.Err()
		}
		response, err := stream.Recv()
		seq, ended = seq+uint64(len(response.GetEvents())), response.GetLoop().GetCompletedAt() != nil
		return strconv.FormatUint(seq, 10), err
	}, err
}
