package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// longPoll is less than the minute after which proxies tend to hang up.
const longPoll = 30 * time.Second

// Get returns a loop as it stands.
func (c *Client) Get(ctx context.Context, id string) (*servicev1.Loop, error) {
	response, err := call(ctx, c.gateway.GetLoop, &servicev1.GetLoopRequest{Namespace: c.namespace, Id: id})
	return response.GetLoop(), err
}

// Wait returns a loop once it has ended or needs a person. A failed loop is no error: see its status.
func (c *Client) Wait(ctx context.Context, id string) (*servicev1.Loop, error) {
	for {
		response, err := call(ctx, c.gateway.GetLoop, &servicev1.GetLoopRequest{Namespace: c.namespace, Id: id, Wait: durationpb.New(longPoll)})
		if err != nil || settled(response.GetLoop()) {
			return response.GetLoop(), err
		}
	}
}

func settled(loop *servicev1.Loop) bool {
	return loop != nil && loop.GetStatus() != eventsv1.Status_STATUS_RUNNING
}

// Watch yields each of a loop's events after the seq given, once and in order, until
// the loop has ended or needs a person. Zero gives them all. An error is the last thing that it yields.
func (c *Client) Watch(ctx context.Context, id string, after uint64) iter.Seq2[*eventsv1.Event, error] {
	return func(yield func(*eventsv1.Event, error) bool) {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		for seen := after; ; {
			stream, err := c.gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Namespace: c.namespace, Id: id, AfterSeq: seen, UntilSettled: true})
			for err == nil {
				var news *servicev1.WatchLoopResponse
				news, err = stream.Recv()
				for _, event := range news.GetEvents() {
					if seen = event.GetSeq(); !yield(event, nil) {
						return
					}
				}
				if settled(news.GetLoop()) {
					return
				}
			}
			if errors.Is(err, io.EOF) {
				err = status.Error(codes.Unavailable, "the watch ended before its loop")
			}
			if !again(ctx, err) {
				yield(nil, outcome(ctx, err))
				return
			}
		}
	}
}

// List yields the loops that match filter, which may be nil: newest first, and without
// their stages. It fetches pages as they are needed. An error is the last thing that it yields.
func (c *Client) List(ctx context.Context, filter *servicev1.ListLoopsRequest) iter.Seq2[*servicev1.Loop, error] {
	return func(yield func(*servicev1.Loop, error) bool) {
		request := &servicev1.ListLoopsRequest{}
		proto.Merge(request, filter)
		request.Namespace = c.namespace
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := call(ctx, c.gateway.ListLoops, request)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, loop := range page.GetLoops() {
				if !yield(loop, nil) {
					return
				}
			}
			request.PageToken = page.GetNextPageToken()
		}
	}
}
