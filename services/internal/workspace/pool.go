package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Pool hands out reusable folders. Any number of processes may share its root.
// Caches and the results of setup pass from task to task within a root, so two
// projects or namespaces must not share one.
type Pool struct {
	root, projectDir string
}

// NewPool returns a Pool under root, which must lie outside the project. Shared
// paths are lent from projectDir, unless it is empty.
func NewPool(root, projectDir string) *Pool {
	return &Pool{root: root, projectDir: projectDir}
}

// Spec says what a workspace holds.
type Spec struct {
	// ForGate keeps the workspace apart from any that an agent has used.
	ForGate bool
	// Snapshot is nil for an empty folder, which needs no git.
	Snapshot *eventsv1.Snapshot
	// Files are laid over the snapshot.
	Files []*eventsv1.FileChange
	// Private files lie under .agentloop/, and are placed after setup.
	Private     []*eventsv1.FileChange
	Environment *eventsv1.Environment
	// Setup runs Environment's setup line, when its results are not
	// there already. Open returns its error wrapped.
	Setup func(ctx context.Context, space *Workspace) error
	// MaxFile is the size of the largest file that may leave the workspace.
	MaxFile int64
}

// Open claims the lowest free slot and resets it to spec.
func (p *Pool) Open(ctx context.Context, blobs *blob.Store, spec Spec) (*Workspace, error) {
	w := &Workspace{blobs: blobs, maxFile: spec.MaxFile}
	if err := w.accept(spec, p.projectDir); err != nil {
		return nil, err
	}
	root, err := p.claim(w, spec)
	if err != nil {
		return nil, fmt.Errorf("claiming a workspace under %s: %w", p.root, err)
	}
	w.objects = objects{
		blobs: blobs, snapshot: spec.Snapshot, cacheDir: filepath.Join(root, "packs"),
		git: git{gitDir: w.inSlot("git")},
	}
	if err := w.prepare(ctx, spec); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Workspace) accept(spec Spec, projectDir string) (err error) {
	if err := checkChanges(slices.Concat(spec.Files, spec.Private)); err != nil {
		return err
	}
	if w.cache, err = cleanPaths(spec.Environment.GetCache()); err != nil {
		return err
	}
	if projectDir != "" {
		if w.share, err = cleanPaths(spec.Environment.GetShare()); err != nil {
			return err
		}
		if w.projectDir, err = filepath.Abs(projectDir); err != nil {
			return err
		}
	}
	public := slices.Concat(w.cache, w.share)
	for _, file := range spec.Files {
		public = append(public, file.GetPath())
	}
	for _, name := range public {
		if startsWith(name, privateDir) {
			return &Refusal{name, "is private to one task", "use a path outside " + privateDir}
		}
	}
	for _, file := range spec.Private {
		if file.GetPath() == privateDir || !within(file.GetPath(), privateDir) {
			return fmt.Errorf("the private file %s does not lie under %s", file.GetPath(), privateDir)
		}
	}
	return nil
}

func (p *Pool) claim(w *Workspace, spec Spec) (root string, err error) {
	if err := os.MkdirAll(p.root, 0o700); err != nil {
		return "", err
	}
	if root, err = realPath(p.root); err != nil {
		return "", err
	}
	kind := "agent"
	if spec.ForGate {
		kind = "gate"
	}
	w.cacheDir = filepath.Join(root, kind+"-caches")
	if spec.Snapshot == nil { // Or it would empty a slot that holds the project.
		kind += "-empty"
	}
	for n := 0; w.lock == nil && err == nil; n++ {
		w.slot = filepath.Join(root, fmt.Sprint(kind, "-", n))
		w.lock, err = tryLock(w.slot)
	}
	return root, err
}

func (w *Workspace) prepare(ctx context.Context, spec Spec) (err error) {
	if w.layout, err = w.plan(ctx, spec); err != nil {
		return err
	}
	key := ""
	if spec.Setup != nil {
		key = w.layout.setupKey(spec.Environment)
	}
	changed, err := w.reset(ctx, key)
	if _, damaged := errors.AsType[*fs.PathError](err); damaged {
		if err = w.discard(); err == nil {
			changed, err = w.reset(ctx, key)
		}
	}
	if err != nil {
		return fmt.Errorf("preparing %s: %w", w.Dir(), err)
	}
	if changed {
		if err := w.remember(); err != nil {
			return err
		}
	}
	if w.manifest.SetupKey != key {
		if err := w.setUp(ctx, spec, key); err != nil {
			return err
		}
	}
	if err := errors.Join(w.makeTempDir(), w.root.Mkdir(privateDir, 0o700), w.plantPythonHook()); err != nil {
		return err
	}
	return writeAfters(ctx, w.blobs, w.root, spec.Private)
}

// discard empties a damaged slot. It moves the folder aside first, since a
// container may have left files in it that only root can remove.
func (w *Workspace) discard() error {
	if w.root != nil {
		_ = w.root.Close()
	}
	aside := w.inSlot("damaged-" + rand.Text())
	if err := os.Rename(w.Dir(), aside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = RemoveAll(aside)
	return RemoveAll(w.inSlot("manifest"))
}
