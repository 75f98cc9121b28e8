package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// submit waits for its turn under the namespace's limit, and says so once.
func (a *app) submit(ctx context.Context, request *servicev1.SubmitRequest) (*servicev1.SubmitResponse, error) {
	for told := false; ; told = true {
		response, err := a.engine.Gateway.Submit(ctx, request)
		wait := retryDelay(err)
		if wait <= 0 {
			return response, err
		}
		if !told {
			a.display.Say(fmt.Sprintf("%s; waiting about %s", status.Convert(err).Message(), max(wait.Round(time.Second), time.Second)))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait + rand.N(wait/10+1)): //nolint:gosec // jitter
		}
	}
}

func retryDelay(err error) time.Duration {
	if refusal := status.Convert(err); refusal.Code() == codes.ResourceExhausted {
		for _, detail := range refusal.Details() {
			if retry, ok := detail.(*errdetails.RetryInfo); ok {
				return retry.GetRetryDelay().AsDuration()
			}
		}
	}
	return 0
}
