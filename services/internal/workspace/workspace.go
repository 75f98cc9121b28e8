package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Workspace is one task's folder, until Close. It is not for concurrent use.
type Workspace struct {
	blobs        *blob.Store
	maxFile      int64
	projectDir   string
	share, cache []string

	slot     string
	lock     *os.File
	root     *os.Root
	tempDir  string
	cacheDir string
	objects  objects
	layout   layout
	manifest manifest

	hasPythonHook bool
}

// Dir returns the absolute path of the folder.
func (w *Workspace) Dir() string { return w.inSlot("work") }

func (w *Workspace) inSlot(names ...string) string {
	return filepath.Join(w.slot, filepath.Join(names...))
}

// Close removes the task's private and temporary files, and frees the slot.
// Closing again does nothing.
func (w *Workspace) Close() error {
	if w.lock == nil {
		return nil
	}
	err := w.removeTempDir()
	if top, _ := stampOf(w.Dir()); unseal(w.Dir(), top).isDir() {
		err = errors.Join(err, RemoveAll(w.inSlot("work", privateDir)))
	}
	if w.root != nil {
		_ = w.root.Close()
	}
	unlock(w.lock)
	w.lock = nil
	return err
}

// Empty removes every file, so that the next task starts the folder afresh. Only Close may follow.
func (w *Workspace) Empty() error { return w.discard() }

// Write creates or replaces a file. An executable one stays executable.
func (w *Workspace) Write(name string, content []byte) error {
	name = path.Clean(name)
	if err := checkPath(name); err != nil {
		return err
	}
	kind := regular
	if info, err := w.root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
		kind = executable
	}
	err := writeFile(w.root, name, kind, bytes.NewReader(content))
	if escaped(err) {
		return leadsOut(name)
	}
	return err
}

// Read returns a file's content. A missing file is fs.ErrNotExist, and one over
// limit is a Refusal.
func (w *Workspace) Read(name string, limit int64) ([]byte, error) {
	name = path.Clean(name)
	if err := checkPath(name); err != nil {
		return nil, err
	}
	file, err := openFile(w.root, name)
	if err != nil {
		return nil, err
	}
	defer file.close()
	if err := checkOwnSize(name, file.size, limit); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(file, file.size))
}

// Remove deletes the files and folders that match globs.
func (w *Workspace) Remove(globs []string) error {
	names, err := w.match(globs)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := w.root.Lstat(name); err != nil {
			continue // It went with its folder.
		}
		if err := w.root.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

// Collect stores the files that match globs, by path.
func (w *Workspace) Collect(ctx context.Context, globs []string) (map[string]*eventsv1.Blob, error) {
	names, err := w.match(globs)
	if err != nil {
		return nil, err
	}
	stored := map[string]*eventsv1.Blob{}
	for _, name := range names {
		if info, err := w.root.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		if w.leavesFolder(globs, name) {
			continue
		}
		if stored[name], err = w.collect(ctx, name); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// leavesFolder reports whether name was asked for as part of a whole folder, DIR/**,
// but is a link to somewhere else.
func (w *Workspace) leavesFolder(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		folder, rest := doublestar.SplitPattern(glob)
		if rest != "**" || !strings.HasPrefix(name, folder+"/") {
			return false
		}
		inside, folderErr := realPath(filepath.Join(w.Dir(), folder))
		target, targetErr := realPath(filepath.Join(w.Dir(), name))
		return folderErr == nil && targetErr == nil && !strings.HasPrefix(target, inside+"/")
	})
}

func (w *Workspace) collect(ctx context.Context, name string) (*eventsv1.Blob, error) {
	file, err := openFile(w.root, name)
	if err != nil {
		return nil, err
	}
	defer file.close()
	if err := errors.Join(checkPath(name), checkSize(name, file.size, w.maxFile)); err != nil {
		return nil, err
	}
	stored, err := w.blobs.Put(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("storing %s: %w", name, err)
	}
	return stored, nil
}

func (w *Workspace) match(globs []string) ([]string, error) {
	globs, err := cleanPaths(globs)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, glob := range globs {
		matches, err := doublestar.Glob(globFS{w.root.FS()}, glob, doublestar.WithNoFollow())
		if err != nil {
			return nil, &Refusal{glob, "is not a valid glob", "escape or close its brackets"}
		}
		for _, name := range matches {
			if name != "." && !inGitDir(name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// globFS lists only folders, since opening a named pipe would wait for ever.
type globFS struct{ fs.FS }

// Stat lets a link that leads nowhere, or outside, match as itself.
func (g globFS) Stat(name string) (fs.FileInfo, error) {
	if info, err := fs.Stat(g.FS, name); err == nil {
		return info, nil
	}
	return fs.Lstat(g.FS, name)
}

func (g globFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := g.Stat(name); err != nil || !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	return fs.ReadDir(g.FS, name)
}
