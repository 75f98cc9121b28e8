package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

const (
	tendEvery     = 10 * time.Second
	maxWorkerName = 200
)

type aboutPool interface {
	GetNamespace() string
	GetPool() string
}

func poolOf(request aboutPool) eventlog.Pool {
	return eventlog.Pool{Namespace: cmp.Or(request.GetNamespace(), tenancy.Default), Name: cmp.Or(request.GetPool(), tenancy.Default)}
}

// Join opens a worker's pool and lists the worker.
func (s *Service) Join(ctx context.Context, request *servicev1.JoinRequest) (*servicev1.JoinResponse, error) {
	if worker := request.GetWorker(); len(worker.GetName()) > maxWorkerName || len(worker.GetVersion()) > maxWorkerName {
		return nil, status.Errorf(codes.InvalidArgument, "a worker's name and version may have up to %d bytes", maxWorkerName)
	}
	pool := poolOf(request)
	if _, err := s.queue(ctx, pool); err != nil {
		return nil, err
	}
	return &servicev1.JoinResponse{Lease: durationpb.New(s.config.Lease)}, s.config.Roster.Note(ctx, pool, request.GetWorker())
}

// Leave strikes a worker from the list. A pool that belongs to one command goes with it.
func (s *Service) Leave(ctx context.Context, request *servicev1.LeaveRequest) (*servicev1.LeaveResponse, error) {
	pool := poolOf(request)
	if _, err := s.terms(pool); err != nil {
		return nil, err
	}
	if s.config.PoolAlive == nil {
		return &servicev1.LeaveResponse{}, s.config.Roster.Strike(ctx, pool, request.GetWorker())
	}
	s.queues.Delete(pool)
	return &servicev1.LeaveResponse{}, s.config.Log.ClosePool(ctx, pool)
}

func (s *Service) terms(pool eventlog.Pool) (eventlog.Terms, error) {
	if err := cmp.Or(tenancy.CheckNamespace(pool.Namespace), wellformed.CheckPool(pool.Name)); err != nil {
		return eventlog.Terms{}, status.Error(codes.InvalidArgument, err.Error())
	}
	if namespace := s.config.Tenants.Namespace(pool.Namespace); namespace != nil {
		if declared, ok := namespace.Pool(pool.Name); ok {
			return eventlog.Terms{Lease: s.config.Lease, Concurrency: declared.Concurrency, FromNow: s.config.PoolAlive != nil}, nil
		}
	}
	return eventlog.Terms{}, status.Errorf(codes.NotFound,
		"namespace %s has no pool %q; the operator declares one under its pools in the server's config", pool.Namespace, pool.Name)
}

func (s *Service) queue(ctx context.Context, pool eventlog.Pool) (*eventlog.Queue, error) {
	terms, err := s.terms(pool)
	if err != nil {
		return nil, err
	}
	if queue, open := s.queues.Load(pool); open {
		return queue.(*eventlog.Queue), nil
	}
	return s.open(ctx, pool, terms)
}

func (s *Service) open(ctx context.Context, pool eventlog.Pool, terms eventlog.Terms) (*eventlog.Queue, error) {
	queue, err := s.config.Log.OpenPool(ctx, pool, terms)
	if err == nil {
		s.queues.Store(pool, queue)
	}
	return queue, err
}

// closeOrphans closes the pools of commands that were killed.
func (s *Service) closeOrphans(ctx context.Context) error {
	pools, err := s.config.Log.Pools(ctx)
	for _, pool := range pools {
		if !s.config.PoolAlive(pool) {
			err = errors.Join(err, s.config.Log.ClosePool(ctx, pool))
		}
	}
	return err
}

// tendPools keeps every pool open on its declared terms, with or without
// workers: an autoscaler reads its backlog to start the first.
func (s *Service) tendPools(ctx context.Context) {
	for {
		changed, pause := s.config.Tenants.Changed(), tendEvery
		if err := s.tend(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "pools could not be brought up to date", "error", err)
			pause = time.Second
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(pause):
		}
	}
}

func (s *Service) tend(ctx context.Context) error {
	pools, failures := s.config.Log.Pools(ctx)
	for _, namespace := range s.config.Tenants.Declared() {
		for name := range namespace.Pools {
			if pool := (eventlog.Pool{Namespace: namespace.Name, Name: name}); !slices.Contains(pools, pool) {
				pools = append(pools, pool)
			}
		}
	}
	for _, pool := range pools {
		// The tasks of a pool that is no longer declared wait for it to return.
		terms, err := s.terms(pool)
		if err != nil {
			continue
		}
		queue, err := s.open(ctx, pool, terms)
		if err == nil {
			err = queue.Nudge(ctx)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
