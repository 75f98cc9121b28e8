// Package dispatcher is the service that leases tasks to workers and records
// their results. It keeps nothing of a lease: the worker holds it as a signed
// token, so any dispatcher can renew or end it.
package dispatcher

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/hold"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/roster"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Config is what a dispatcher needs.
type Config struct {
	Log   *eventlog.Log
	Blobs *blob.Buckets
	// Lease is how long a silent worker keeps a task.
	Lease time.Duration
	// Key signs lease tokens. All dispatchers share it.
	Key []byte
	// Tenants is nil where there is no authentication.
	Tenants *tenancy.Directory
	// Limiter is nil to count in this process.
	Limiter *limits.Limiter
	// PoolAlive reports whether a pool's workers may still come for its tasks.
	// It is nil on a server, whose pools outlive their workers.
	PoolAlive func(eventlog.Pool) bool
	Roster    *roster.Roster
	Holds     *hold.Holds
}

// Service is the dispatcher service.
type Service struct {
	servicev1.UnimplementedDispatcherServiceServer
	config Config

	// queues holds an *eventlog.Queue for each open eventlog.Pool.
	queues sync.Map
}

// New returns a Service.
func New(config Config) *Service {
	config.Limiter = cmp.Or(config.Limiter, limits.New(nil))
	return &Service{config: config}
}

// Run looks after the pools and ends back-offs on time, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	if s.config.PoolAlive == nil {
		go s.tendPools(ctx)
	} else if err := s.closeOrphans(ctx); err != nil {
		return err
	}
	return s.config.Log.ServeTimers(ctx)
}
