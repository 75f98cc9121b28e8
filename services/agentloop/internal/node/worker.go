package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
	"github.com/agentloop-dev/agentloop/services/worker"
)

// A project's workspaces are only a cache. They go when it has not run for this long.
const workspaceLife = 7 * 24 * time.Hour

// Worker is where a worker runs, and for whom.
type Worker struct {
	Conn      grpc.ClientConnInterface
	Namespace string
	// ProjectDir is absolute, with its links resolved. Store is the folder of
	// the engine's state, which tasks may not see.
	ProjectDir, Store string
	Settings          settings.Settings
	Warn              func(text string)
	Tracing           *telemetry.Tracing
}

// Config makes the folder of the worker's workspaces, which no other namespace shares.
func (w Worker) Config() (worker.Config, error) {
	workDir, err := WorkDir(w.ProjectDir, w.Namespace, w.Settings.WorkDir)
	if err != nil {
		return worker.Config{}, err
	}
	go sweep(filepath.Dir(workDir), time.Now().Add(-workspaceLife))
	chosen := w.Settings
	// Beside these workspaces lie those of other projects and namespaces.
	chosen.Sandbox.Hidden = append([]string{w.Store, filepath.Dir(workDir)}, chosen.Sandbox.Hidden...)
	return worker.Config{
		Conn: w.Conn, Namespace: w.Namespace, Concurrency: chosen.Concurrency,
		WorkDir: workDir, ProjectDir: w.ProjectDir, Owner: w.Store,
		MaxArtifact: chosen.Limits.Artifact, MaxOutput: chosen.Limits.Output, MaxDisk: chosen.Limits.Disk, MaxProcesses: chosen.Limits.Processes,
		Sandbox: chosen.Sandbox, Warn: w.Warn, Tracing: w.Tracing,
	}, nil
}

// WorkDir makes the folder of a project's workspaces, under root if that is set.
// It is outside the project, so that no tool finds its .git or go.work by walking up.
func WorkDir(project, namespace, root string) (string, error) {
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
	dir := filepath.Join(root, blob.Hash([]byte(namespace + " " + project))[:16])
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
