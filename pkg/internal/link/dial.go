// Package link is how the public packages reach a server.
package link

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/balancer/leastrequest"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

const (
	maxMessage = 256 << 20
	window     = 4 << 20
	// pingEvery is the least that a server allows.
	pingEvery = 10 * time.Second
	// Calls wait for a server, and go to the least busy, which a frozen one is not.
	// Their callers repeat those that a server's loss cut short.
	serviceConfig = `{"loadBalancingConfig": [{"` + leastrequest.Name + `": {"choiceCount": 10}}], "methodConfig": [{"name": [{}], "waitForReady": true}]}`
)

// Dial returns a client of HOST:PORT. With no TLS settings it speaks plain text
// to this machine, and trusts the system's authorities for any other.
func Dial(address, token string, settings *tls.Config) (*grpc.ClientConn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("the server %q is no address; give HOST:PORT, as in 127.0.0.1:7420", address)
	}
	transport := credentials.NewTLS(settings)
	if settings == nil && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		transport = insecure.NewCredentials()
	}
	patience := backoff.DefaultConfig
	patience.BaseDelay, patience.MaxDelay = 50*time.Millisecond, time.Second
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport), grpc.WithDefaultServiceConfig(serviceConfig), grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingEvery, Timeout: pingEvery / 2}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: patience, MinConnectTimeout: pingEvery}),
	}
	if token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(token)))
	}
	return grpc.NewClient("dns:///"+address, options...)
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// The address has settled that already.
func (bearer) RequireTransportSecurity() bool { return false }

// Again pauses, and reports whether a call that failed with err is worth repeating.
func Again(ctx context.Context, err error) bool {
	return status.Code(err) == codes.Unavailable && Pause(ctx, 50*time.Millisecond)
}

// Pause reports whether it lasted its length before ctx ended.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
