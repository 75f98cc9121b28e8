package rpc

import (
	"context"
	"iter"

	"google.golang.org/grpc"
)

// Pages yields the pages of a list, and an error last, if there is one. token is the
// request's own field: it holds that of the page being yielded, and is empty after the last.
func Pages[Request any, Page interface{ GetNextPageToken() string }](
	ctx context.Context, list func(context.Context, Request, ...grpc.CallOption) (Page, error), request Request, token *string,
) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		for {
			page, err := list(ctx, request)
			if !yield(page, err) || err != nil {
				return
			}
			if *token = page.GetNextPageToken(); *token == "" {
				return
			}
		}
	}
}
