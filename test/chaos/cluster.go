package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// cluster is three NATS nodes, Redis, and two replicas of each service and of each pool's worker.
type cluster struct {
	options
	network
	mounts bool
	fail   context.CancelCauseFunc
	all    []*process
	ports  map[string]int

	// These bypass the links.
	js      jetstream.JetStream
	conn    *grpc.ClientConn
	gateway servicev1.GatewayServiceClient
}

func (c *cluster) ledger() string { return filepath.Join(c.dir, "ledger") }

func (c *cluster) project() string { return filepath.Join(c.dir, "project") }

func (c *cluster) withRole(roles ...string) []*process {
	return slices.DeleteFunc(slices.Clone(c.all), func(p *process) bool { return !slices.Contains(roles, p.role) })
}

func (c *cluster) start(ctx context.Context) (err error) {
	if c.dir, err = filepath.Abs(c.dir); err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(c.ledger(), 0o755), os.Mkdir(c.project(), 0o755), c.lay(ctx)); err != nil {
		return err
	}
	if c.mounts {
		if err := nameReplicas(ctx, c.dir); err != nil {
			return err
		}
	}
	for _, p := range c.all {
		if p.disk != "" {
			if err = os.Mkdir(string(p.disk), 0o755); err == nil && c.mounts {
				err = p.disk.mount(ctx)
			}
		}
		if err := errors.Join(err, p.start()); err != nil {
			return err
		}
	}
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	return c.dial()
}

func (c *cluster) dial() error {
	var urls []string
	for _, node := range c.withRole("nats") {
		urls = append(urls, "nats://"+at(0, c.ports[node.name]))
	}
	conn, err := nats.Connect(strings.Join(urls, ","), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return err
	}
	if c.js, err = jetstream.New(conn); err != nil {
		return err
	}
	c.conn, err = grpc.NewClient(fmt.Sprint("dns:///localhost:", c.ports["gateway"]),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1, MaxDelay: 100 * time.Millisecond}, MinConnectTimeout: time.Minute,
		}))
	c.gateway = servicev1.NewGatewayServiceClient(c.conn)
	return err
}

func (c *cluster) awaitReady(ctx context.Context) error {
	return until(ctx, c.patience, func(ctx context.Context) (err error) {
		for _, p := range c.all {
			err = errors.Join(err, p.ready(ctx))
		}
		return err
	})
}

// leader returns the NATS node that leads the log.
func (c *cluster) leader(ctx context.Context) (node *process, err error) {
	err = c.ask(ctx, func(ctx context.Context) error {
		stream, err := c.js.Stream(ctx, logStream)
		if err != nil {
			return err
		}
		for _, node = range c.withRole("nats") {
			if node.name == stream.CachedInfo().Cluster.Leader {
				return nil
			}
		}
		return errors.New("the log has no leader")
	})
	return node, err
}

// ask repeats a request that an election may swallow.
func (c *cluster) ask(ctx context.Context, request func(context.Context) error) error {
	return until(ctx, c.patience, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		return request(ctx)
	})
}

func (c *cluster) stop() {
	if c.conn != nil {
		c.js.Conn().Close()
		_ = c.conn.Close()
	}
	for _, p := range slices.Backward(c.all) {
		if p.kill(); p.disk != "" && c.mounts {
			const detach = 2 // MNT_DETACH, since a dying agent may still be there
			_ = syscall.Unmount(string(p.disk), detach)
		}
	}
	c.close()
}
