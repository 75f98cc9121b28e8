package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// StartWorker gives this command a pool of its own, so that its loops run with
// its environment. Stop ends the agents, and returns when they are gone.
func (e *Engine) StartWorker(ctx context.Context) (pool string, stop func(), err error) {
	config, err := node.Worker{
		Conn: e.Conn, Namespace: namespace, ProjectDir: e.config.ProjectDir, Store: string(e.config.Store),
		Settings: e.config.Settings, Warn: e.config.Warn, Tracing: e.config.Tracing,
	}.Config()
	if err != nil {
		return "", nil, err
	}
	pool = rand.Text()
	lock := flock.New(e.config.Store.poolLock(pool))
	if err := lock.Lock(); err != nil {
		return "", nil, err
	}
	release := func() {
		_ = os.Remove(lock.Path()) // the next host tidies up if this fails
		_ = lock.Close()
	}
	config.Pool, config.Drain = pool, -1
	member, err := worker.Join(ctx, config)
	if err != nil {
		release()
		return "", nil, err
	}
	working, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := member.Serve(working); err != nil {
			e.config.Fail(fmt.Errorf("the worker stopped: %w", err))
		}
	}()
	return pool, func() {
		cancel()
		<-done
		release()
	}, nil
}
