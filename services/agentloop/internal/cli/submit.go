package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// submit waits for its turn under the namespace's limit or at a busy server, and says so once.
func (a *app) submit(ctx context.Context, request *servicev1.SubmitRequest) (*servicev1.SubmitResponse, error) {
	for told := false; ; told = true {
		response, err := a.engine.Gateway.Submit(ctx, request)
		wait := rpc.RetryDelay(err)
		if wait <= 0 {
			return response, err
		}
		if !told {
			a.display.Say(fmt.Sprintf("%s; waiting about %s", status.Convert(err).Message(), max(wait.Round(time.Second), time.Second)))
		}
		if !sleep.For(ctx, wait+rand.N(wait/10+1)) { //nolint:gosec // jitter
			return nil, ctx.Err()
		}
	}
}
