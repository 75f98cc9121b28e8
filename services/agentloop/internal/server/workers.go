package server

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// work runs the server's own workers for each namespace, from its first loop on.
func (s *server) work(ctx context.Context, log *eventlog.Log, conn *grpc.ClientConn) error {
	if err := sandbox.Conceal(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.workFor(ctx, tenancy.Default, conn) })
	group.Go(func() error {
		return log.EachNamespace(ctx, func(ctx context.Context, namespace string) error {
			if namespace == tenancy.Default {
				return nil
			}
			return s.workFor(ctx, namespace, conn)
		})
	})
	return group.Wait()
}

func (s *server) workFor(ctx context.Context, namespace string, conn *grpc.ClientConn) error {
	chosen := s.Settings
	chosen.Sandbox.Hidden = slices.Clone(chosen.Sandbox.Hidden)
	for _, file := range []string{s.TLS.Key, s.TLS.PublicKey, s.NATS.Creds, s.NATS.Key} {
		if path, err := filepath.Abs(file); err == nil && file != "" {
			chosen.Sandbox.Hidden = append(chosen.Sandbox.Hidden, path)
		}
	}
	config, err := node.Worker{
		Conn: conn, Namespace: namespace, ProjectDir: s.ProjectDir, Store: s.DataDir, Settings: chosen,
		Warn: func(text string) { slog.Warn(text) }, Tracing: s.tracing,
	}.Config()
	if err != nil {
		return err
	}
	config.Pool, config.Drain, config.Version = tenancy.Default, s.Drain, s.Version
	config.Hide = s.tenants.Files
	group, ctx := errgroup.WithContext(ctx)
	for range s.Workers {
		group.Go(func() error { return s.keepWorking(ctx, config) })
	}
	return group.Wait()
}

// keepWorking outlasts the namespace's leaving the config, and its return.
func (s *server) keepWorking(ctx context.Context, config worker.Config) error {
	for ctx.Err() == nil {
		changed := s.tenants.Changed()
		if s.tenants.Namespace(config.Namespace) == nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		member, err := worker.Join(ctx, config)
		if err == nil {
			err = member.Serve(ctx)
		}
		if err != nil && ctx.Err() == nil && s.tenants.Namespace(config.Namespace) != nil {
			return fmt.Errorf("in namespace %s: %w", config.Namespace, err)
		}
	}
	return nil
}
