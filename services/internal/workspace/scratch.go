package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

const (
	tempPrefix = "task-"
	// Tests make Unix sockets in TMPDIR, and their paths end at about 100 bytes.
	longestTempParent = 24
)

// TempDir returns a folder for TMPDIR, which starts empty and is outside Dir.
func (w *Workspace) TempDir() string { return w.tempDir }

// SlashTmp returns another such folder, for the sandbox to show as /tmp.
func (w *Workspace) SlashTmp() string { return w.inSlot("slash-tmp") }

// CacheDir returns a folder for toolchains' caches. It outlives the task, and
// is shared by the pool's agents or by its gates, never by both.
func (w *Workspace) CacheDir() string { return w.cacheDir }

// makeTempDir leaves a link in the slot, by which the folder is found and
// removed even if this process is killed.
func (w *Workspace) makeTempDir() error {
	_ = w.removeTempDir() // What cannot be removed is no reason to stop this task.
	parents := []string{os.TempDir(), "/tmp"}
	if len(parents[0]) > longestTempParent || !filepath.IsAbs(parents[0]) {
		parents = []string{"/tmp", os.TempDir()}
	}
	var err error
	for _, parent := range parents {
		// The sandbox hides that folder, and so one task's files from another.
		if parent, err = sandbox.PrivateDir(parent); err != nil {
			continue
		}
		if w.tempDir, err = os.MkdirTemp(parent, tempPrefix); err == nil {
			return errors.Join(os.Symlink(w.tempDir, w.inSlot("tmp")), os.MkdirAll(w.SlashTmp(), 0o755))
		}
	}
	return err
}

func (w *Workspace) removeTempDir() (err error) {
	if dir, _ := os.Readlink(w.inSlot("tmp")); strings.HasPrefix(filepath.Base(dir), tempPrefix) {
		err = RemoveAll(dir)
	}
	return errors.Join(err, os.RemoveAll(w.inSlot("tmp")), RemoveAll(w.SlashTmp()))
}
