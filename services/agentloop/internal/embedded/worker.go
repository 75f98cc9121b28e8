package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
	"github.com/agentloop-dev/agentloop/services/worker"
)

const (
	leaveWait = 2 * time.Second
	// A project's workspaces are only a cache. They go when it has not run for this long.
	workspaceLife = 7 * 24 * time.Hour
)

// StartWorker gives this command a pool of its own, so that its loops run with
// its environment. Stop ends the agents, and returns when they are gone.
func (e *Engine) StartWorker(ctx context.Context) (pool string, stop func(), err error) {
	config, err := e.workerConfig()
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
	config.Pool = pool
	member, err := worker.Join(ctx, config)
	if err != nil {
		release()
		return "", nil, err
	}
	working, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := member.Run(working); err != nil {
			e.config.Fail(fmt.Errorf("the worker stopped: %w", err))
		}
	}()
	return pool, func() {
		cancel()
		<-done
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveWait)
		defer cancel()
		_ = member.Leave(leaving) // the next host closes a pool that was left open
		release()
	}, nil
}

// Alone returns a worker for tasks outside any running loop.
func (e *Engine) Alone() (*worker.Alone, error) {
	config, err := e.workerConfig()
	if err != nil {
		return nil, err
	}
	return worker.NewAlone(config), nil
}

func (e *Engine) workerConfig() (worker.Config, error) {
	workDir, err := WorkDir(e.config.ProjectDir, e.config.Settings.WorkDir)
	if err != nil {
		return worker.Config{}, err
	}
	go sweep(filepath.Dir(workDir), time.Now().Add(-workspaceLife))
	chosen := e.config.Settings
	// Beside this project's workspaces lie those of the others.
	chosen.Sandbox.Hidden = append([]string{string(e.config.Store), filepath.Dir(workDir)}, chosen.Sandbox.Hidden...)
	return worker.Config{
		Conn: e.conn, Namespace: namespace, Concurrency: chosen.Concurrency,
		WorkDir: workDir, ProjectDir: e.config.ProjectDir, Owner: string(e.config.Store),
		MaxArtifact: chosen.Limits.Artifact, MaxOutput: chosen.Limits.Output,
		Sandbox: chosen.Sandbox, Warn: e.config.Warn,
	}, nil
}

// WorkDir makes the folder of a project's workspaces, under root if that is set.
// It is outside the project, so that no tool finds its .git or go.work by walking up.
func WorkDir(project, root string) (string, error) {
	if root != "" && inside(root, project) {
		return "", fmt.Errorf("work_dir %s lies inside the project; choose a folder outside it", root)
	}
	if root == "" {
		cache, err := os.UserCacheDir()
		if root = filepath.Join(cache, "agentloop"); err != nil || inside(root, project) || os.MkdirAll(root, 0o700) != nil {
			if root, err = sandbox.PrivateDir(os.TempDir()); err != nil {
				return "", err
			}
		}
	}
	root = filepath.Join(root, "workspaces")
	dir := filepath.Join(root, shortHash(project))
	now := time.Now()
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, now, now)); err != nil {
		return "", fmt.Errorf("workspaces cannot be made: %w; set work_dir to a folder that you can write to", err)
	}
	return filepath.EvalSymlinks(dir)
}

// sweep removes what it can of the workspaces of projects not run since cutoff.
func sweep(root string, cutoff time.Time) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) && projectKey.MatchString(entry.Name()) {
			_ = workspace.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}

var projectKey = regexp.MustCompile(`^[0-9a-f]{16}$`)

func inside(path, dir string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
