// Package rpc holds what every gRPC client and server of agentloop shares.
package rpc

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// maxMessage bounds lists of files and events. Artifacts travel in chunks.
	maxMessage = 256 << 20
	// A fixed window saves the pings that would size one.
	window      = 4 << 20
	maxAttempts = 20
)

// Every call is safe to repeat, so all of them ride out a change of server.
const methodConfig = `"methodConfig": [{
	"name": [{}],
	"waitForReady": true,
	"retryPolicy": {
		"maxAttempts": 20, "initialBackoff": "0.01s", "maxBackoff": "0.5s", "backoffMultiplier": 2,
		"retryableStatusCodes": ["UNAVAILABLE"]
	}
}]`

// Dial returns a client that calls dial, on this machine, whenever it needs a connection.
func Dial(dial func(context.Context) (net.Conn, error)) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///agentloop", append(dialOptions(""),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 10 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: 200 * time.Millisecond},
			MinConnectTimeout: time.Minute,
		}),
	)...)
}

func dialOptions(moreConfig string) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultServiceConfig("{" + moreConfig + methodConfig + "}"),
		grpc.WithMaxCallAttempts(maxAttempts),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(window),
		telemetry.DialOption(),
	}
}
