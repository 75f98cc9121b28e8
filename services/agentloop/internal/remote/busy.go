package remote

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// waitOutBusy repeats a call that a busy server turned away. Submit's caller does that itself, and says so.
func waitOutBusy(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	for began := time.Now(); ; {
		err := invoke(ctx, method, request, reply, conn, options...)
		wait := rpc.RetryDelay(err)
		if wait <= 0 || method == servicev1.GatewayService_Submit_FullMethodName || time.Since(began) > longestBusy {
			return err
		}
		if !sleep.For(ctx, wait) {
			return status.FromContextError(ctx.Err()).Err()
		}
	}
}
