// Package client submits loops to an agentloop server, follows them and fetches their work:
//
//	c, err := client.Dial(ctx, client.Config{Server: "127.0.0.1:7420"})
//	loop, err := c.Submit(ctx, client.Request{PipelineText: yaml, Goal: "Summarise the report"})
//	loop, err = c.Wait(ctx, loop.GetId())
//	summary, err := c.ReadFile(ctx, loop.GetId(), "summary.md")
//
// Until its context ends, a call outlasts a lost connection, and waits as long as a busy server asks.
// A server's refusal is a gRPC status, whose code [status.Code] gives.
package client

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

const firstAnswer = 10 * time.Second

// Config says which server a client calls.
type Config struct {
	// Server is the HOST:PORT of a gateway.
	Server string
	// Token has a role in Namespace.
	Token string
	// TLS may be nil: then a server on this machine is called in plain text, and
	// any other is checked against the system's authorities.
	TLS *tls.Config
	// Conn, if set, is used instead of those three.
	Conn grpc.ClientConnInterface

	// Namespace is "default" if empty.
	Namespace string
}

// Client calls one namespace of a server. Any number of goroutines may share it.
type Client struct {
	namespace string
	gateway   servicev1.GatewayServiceClient
	artifacts link.Artifacts
	hangUp    func() error
}

// Dial fails at once if the server cannot be reached, where later calls wait for it.
func Dial(ctx context.Context, config Config) (*Client, error) {
	c := &Client{namespace: config.Namespace, hangUp: func() error { return nil }}
	if config.Conn == nil {
		conn, err := link.Dial(config.Server, config.Token, config.TLS)
		if err != nil {
			return nil, err
		}
		if err := greet(ctx, conn); err != nil {
			_ = conn.Close()
			return nil, fmt.Errorf("the server %s cannot be reached; check that `agentloop serve` runs there, and Config.TLS: %w", config.Server, err)
		}
		config.Conn, c.hangUp = conn, conn.Close
	}
	c.gateway = servicev1.NewGatewayServiceClient(config.Conn)
	c.artifacts = link.Artifacts{Client: servicev1.NewArtifactServiceClient(config.Conn), Namespace: config.Namespace}
	return c, nil
}

// Close hangs up, unless the connection was given in Config. Loops go on without their client.
func (c *Client) Close() error { return c.hangUp() }

func greet(ctx context.Context, conn *grpc.ClientConn) error {
	ctx, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(false))
	// A proxy may pass on only the API's own methods, and its refusal is an answer too.
	if code := status.Code(err); code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled {
		return err
	}
	return nil
}

// call repeats a request while that is of use.
func call[Request, Response any](
	ctx context.Context, method func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (Response, error) {
	for {
		if response, err := method(ctx, request); !again(ctx, err) {
			return response, outcome(ctx, err)
		}
	}
}

func again(ctx context.Context, err error) bool {
	if status.Code(err) == codes.ResourceExhausted {
		for _, detail := range status.Convert(err).Details() {
			if retry, ok := detail.(*errdetails.RetryInfo); ok {
				return link.Pause(ctx, retry.GetRetryDelay().AsDuration())
			}
		}
	}
	return link.Again(ctx, err)
}

// outcome lets errors.Is find the error of a context that has ended, beside the server's last word.
func outcome(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	ended := ctx.Err()
	// The server can notice a deadline before the context does.
	if deadline, set := ctx.Deadline(); ended == nil && set && !time.Now().Before(deadline) {
		ended = context.DeadlineExceeded
	}
	if ended == nil {
		return err
	}
	return fmt.Errorf("%w: %w", ended, err)
}
