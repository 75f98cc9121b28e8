// Package dispatcher is the service that leases tasks to workers and records
// their results. It keeps nothing of a lease: the worker holds it as a signed
// token, so any dispatcher can renew or end it.
package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Config is what a dispatcher needs.
type Config struct {
	Log *eventlog.Log
	// Lease is how long a silent worker keeps a task.
	Lease time.Duration
	// Key signs lease tokens. All dispatchers share it.
	Key []byte
	// Tenants is nil where there is no authentication.
	Tenants *tenancy.Directory
	// Limiter is nil to count in this process.
	Limiter *limits.Limiter
	// PoolAlive reports whether a pool's workers may still come for its tasks.
	PoolAlive func(eventlog.Pool) bool
}

// Service is the dispatcher service.
type Service struct {
	servicev1.UnimplementedDispatcherServiceServer
	config Config

	mu     sync.Mutex
	queues map[eventlog.Pool]*eventlog.Queue
}

// New returns a Service.
func New(config Config) *Service {
	config.Limiter = cmp.Or(config.Limiter, limits.New(nil))
	return &Service{config: config, queues: map[eventlog.Pool]*eventlog.Queue{}}
}

// Run closes the pools of workers that were killed, then ends back-offs on time
// until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	pools, err := s.config.Log.Pools(ctx)
	for _, pool := range pools {
		if !s.config.PoolAlive(pool) {
			err = errors.Join(err, s.config.Log.ClosePool(ctx, pool))
		}
	}
	if err != nil {
		return err
	}
	return s.config.Log.ServeTimers(ctx)
}

// Join opens a pool.
func (s *Service) Join(ctx context.Context, request *servicev1.JoinRequest) (*servicev1.JoinResponse, error) {
	_, err := s.queue(ctx, eventlog.Pool{Namespace: request.GetNamespace(), Name: request.GetPool()})
	return &servicev1.JoinResponse{}, err
}

// Leave closes a pool.
func (s *Service) Leave(ctx context.Context, request *servicev1.LeaveRequest) (*servicev1.LeaveResponse, error) {
	pool := eventlog.Pool{Namespace: request.GetNamespace(), Name: request.GetPool()}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.queues, pool)
	return &servicev1.LeaveResponse{}, s.config.Log.ClosePool(ctx, pool)
}

func (s *Service) queue(ctx context.Context, pool eventlog.Pool) (*eventlog.Queue, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if queue, open := s.queues[pool]; open {
		return queue, nil
	}
	queue, err := s.config.Log.OpenPool(ctx, pool, s.config.Lease)
	if err == nil {
		s.queues[pool] = queue
	}
	return queue, err
}
