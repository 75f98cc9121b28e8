// Package server runs some or all of the services as a process that others reach
// over the network.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/console"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/gateway"
	"github.com/agentloop-dev/agentloop/services/internal/certs"
	"github.com/agentloop-dev/agentloop/services/internal/metrics"
	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/spans"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const memoryPatience = 20 * time.Second

// FailedError says that the server could not go on, though its Config was sound.
type FailedError struct{ error }

type server struct {
	Config
	tenants *tenancy.Directory
	certs   *certs.Source
	metrics *metrics.Metrics
	tracing *telemetry.Tracing
	fail    context.CancelCauseFunc
	stops   []func()
}

// Run serves until ctx ends, and then drains.
func Run(ctx context.Context, config Config) error {
	if err := config.check(); err != nil {
		return err
	}
	serving, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &server{Config: config, fail: fail}
	defer func() {
		for _, stop := range slices.Backward(s.stops) {
			stop()
		}
	}()
	if s.runs("gateway") || s.Workers > 0 || s.runs("memory") && config.Settings.Embeddings.Model != "" {
		s.tracing = telemetry.OpenTracing(ctx, func(text string) { slog.Warn(text) })
		s.onStop(s.tracing.Close)
	}
	w := node.Wiring{Settings: config.Settings, Tracing: s.tracing}
	port, err := s.prepare(serving, &w)
	if err != nil {
		return err
	}
	public, err := s.serveMetrics(serving)
	if err != nil {
		return err
	}
	probes := serveProbes(port.web, public)
	s.onStop(probes.Close)
	s.metrics.ReportReady(probes.Ready)
	go port.serve()
	if err := s.start(serving, w, port, probes); err != nil && ctx.Err() == nil {
		return FailedError{err}
	}
	<-serving.Done()
	probes.Stopping()
	if ctx.Err() == nil {
		return FailedError{context.Cause(serving)}
	}
	slog.InfoContext(ctx, "stopping")
	time.Sleep(config.StopDelay)
	return nil
}

// onStop adds to what is undone at the end, last first.
func (s *server) onStop(stop func()) { s.stops = append(s.stops, stop) }

// prepare does all that can fail by a mistake in the Config.
func (s *server) prepare(ctx context.Context, w *node.Wiring) (_ *port, err error) {
	var secure func() *tls.Config
	if s.TLS != (certs.Files{}) {
		if s.certs, err = certs.Load(s.TLS); err != nil {
			return nil, err
		}
		if s.TLS.Cert != "" || s.TLS.PublicCert != "" {
			secure = s.certs.Server
		}
	}
	if s.Redis.URL != "" && s.runs("gateway", "dispatcher") {
		if w.Redis, err = redisconn.Open(s.Redis); err != nil {
			return nil, err
		}
		s.onStop(func() { _ = w.Redis.Close() })
	}
	if s.NATS.URLs == "" {
		if err := s.lockDataDir(); err != nil {
			return nil, err
		}
	}
	if s.tenants, err = s.loadTenants(); err != nil {
		return nil, err
	}
	w.Tenants = s.tenants
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; give another --listen", err)
	}
	s.onStop(func() { _ = listener.Close() })
	// A name such as localhost could resolve to anything.
	if address := listener.Addr().String(); rpc.IsLoopback(s.Listen) && !rpc.IsLoopback(address) {
		return nil, fmt.Errorf("--listen %s is %s here, which is not loopback; use 127.0.0.1", s.Listen, address)
	}
	return newPort(listener, secure), nil
}

func (s *server) start(ctx context.Context, w node.Wiring, port *port, probes *Probes) error {
	if err := s.openStore(ctx, &w); err != nil {
		return err
	}
	s.monitor(w)
	if s.runs("gateway") {
		stop, err := spans.Start(ctx, spans.Config{Log: w.Log, Blobs: w.Blobs, Tracing: s.tracing, Alone: s.NATS.URLs == ""})
		if err != nil {
			return err
		}
		s.onStop(stop)
	}
	doors, err := s.openDoors()
	if err != nil {
		return err
	}
	memory := doors.inner
	if s.callsMemory() {
		if memory, err = s.dial(s.MemoryAddr, rpc.OnBehalf("the memory service", memoryPatience)); err != nil {
			return err
		}
	}
	if s.runs("gateway") && !s.runs("dispatcher") && s.DispatcherAddr != "" {
		dispatchers, err := s.dial(s.DispatcherAddr)
		if err != nil {
			return err
		}
		gateway.Relay(doors, dispatchers)
	}
	w.Server, w.Memory, w.Hooks = doors, servicev1.NewMemoryServiceClient(memory), probes.mux
	runs := node.Wire(w, s.Services)
	runs["store"] = w.NATS.Watch
	runs["watch on the config"] = func(ctx context.Context) error { //nolint:unparam // a node.Run
		s.tenants.Watch(ctx)
		return nil
	}
	if s.runs("gateway") {
		api, err := gateway.HTTPHandler(ctx, doors.outer, s.Settings.Limits.Backlog)
		if err != nil {
			return err
		}
		probes.mux.Handle("/", api)
		console.Register(probes.mux, console.Config{Conn: doors.outer, Settings: s.Settings})
	}
	runs["health service"] = func(ctx context.Context) error { return doors.reportHealth(ctx, probes.Ready) }
	probes.ReadyWhen(w.Log.Ready)
	doors.serve(port.grpc)
	s.onStop(doors.close)
	s.background(ctx, runs)
	if s.Workers > 0 {
		// They stop first, since they need the services to drain.
		s.background(ctx, map[string]node.Run{"worker": func(ctx context.Context) error { return s.work(ctx, w.Log, doors.inner) }})
	}
	slog.InfoContext(ctx, "serving", "services", strings.Join(s.Services, ","), "listen", port.listener.Addr().String(), "tls", port.tls != nil,
		"auth", !s.NoAuth, "nats", s.describeNATS(w), "redis", w.Redis != nil, "workers", s.Workers, "version", telemetry.Version())
	return nil
}

func (s *server) describeNATS(w node.Wiring) string {
	if s.NATS.URLs == "" {
		return "embedded in " + s.DataDir
	}
	return fmt.Sprintf("%s (replicas: %d)", w.NATS.JetStream.Conn().ConnectedUrlRedacted(), w.NATS.Replicas)
}

func (s *server) dial(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	conn, err := rpc.DialAddress(address, s.certs, options...)
	if err == nil {
		s.onStop(func() { _ = conn.Close() })
	}
	return conn, err
}

// background runs each until its turn to stop comes. One that fails ends the server.
func (s *server) background(ctx context.Context, runs map[string]node.Run) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for name, run := range runs {
		running.Go(func() {
			if err := run(ctx); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
				s.fail(fmt.Errorf("the %s stopped: %w", name, err))
			}
		})
	}
	s.onStop(func() {
		cancel()
		running.Wait()
	})
}
