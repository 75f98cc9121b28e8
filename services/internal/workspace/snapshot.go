package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// A delta may reach this size plus a quarter of its base.
const deltaAllowance = 256 << 10

// Snapshot stores the project's tracked and unignored files as they are now.
// It writes only below stateDir, which any number of processes may share.
func Snapshot(ctx context.Context, blobs *blob.Store, projectDir, stateDir string, maxFile int64) (*eventsv1.Snapshot, error) {
	home := filepath.Join(stateDir, "snapshot")
	held, err := waitForLock(ctx, home)
	if err != nil {
		return nil, err
	}
	defer unlock(held)
	if projectDir, err = realPath(projectDir); err != nil {
		return nil, err
	}
	if home, err = realPath(home); err != nil {
		return nil, err
	}
	files := &lister{project: projectDir, blankGitDir: filepath.Join(home, "blank.git"), maxFile: maxFile}
	if files.state, err = filepath.Rel(projectDir, filepath.Dir(home)); err != nil {
		return nil, err
	}
	store := snapshotStore{blobs, git{gitDir: filepath.Join(home, "store.git"), workTree: projectDir, cwd: projectDir, lock: held}}

	// Git also fails when a file changes under it, so the second try keeps
	// the index and only the third starts from nothing.
	for try := 1; ; try++ {
		if err := errors.Join(initGitDir(files.blankGitDir), initGitDir(store.gitDir)); err != nil {
			return nil, err
		}
		names, err := files.list(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing the project's files: %w", err)
		}
		snapshot, err := store.take(ctx, names)
		if !gitFailed(err) || try == 3 {
			return snapshot, err
		}
		if err := files.findUnreadable(); err != nil {
			return nil, err
		}
		if try == 2 {
			if err := os.RemoveAll(store.gitDir); err != nil {
				return nil, err
			}
		}
	}
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// snapshotStore is a private repository whose index mirrors the project.
type snapshotStore struct {
	blobs *blob.Store
	git
}

func (s snapshotStore) take(ctx context.Context, sortedNames []string) (*eventsv1.Snapshot, error) {
	tree, err := s.writeTree(ctx, sortedNames)
	if err != nil {
		return nil, err
	}
	base, err := s.base(ctx)
	switch {
	case err != nil:
		return nil, err
	case base == nil:
		return s.newBase(ctx, tree)
	case base.GetTree() == tree:
		return base, nil
	}
	basePack := base.GetPacks()[0]
	delta, err := s.pack(ctx, tree+"\n^"+base.GetTree()+"\n")
	if err != nil {
		return nil, err
	}
	defer delta.Close()
	if info, err := delta.Stat(); err != nil || info.Size() > deltaAllowance+basePack.GetSize()/4 {
		return s.newBase(ctx, tree)
	}
	deltaPack, err := s.blobs.Put(ctx, delta)
	if err != nil {
		return nil, fmt.Errorf("storing the snapshot: %w", err)
	}
	return &eventsv1.Snapshot{Tree: tree, Packs: []*eventsv1.Blob{basePack, deltaPack}}, nil
}

func (s snapshotStore) writeTree(ctx context.Context, sortedNames []string) (string, error) {
	// No other git runs while the folder's lock is held.
	_ = os.Remove(filepath.Join(s.gitDir, "index.lock"))
	indexed, err := s.records(ctx, nil, "ls-files", "-z")
	if err != nil {
		return "", err
	}
	if err := s.preload(ctx, sortedNames, indexed); err != nil {
		return "", err
	}
	gone := slices.DeleteFunc(indexed, func(name string) bool {
		_, listed := slices.BinarySearch(sortedNames, name)
		return listed
	})
	if len(gone) > 0 {
		if _, err := s.records(ctx, gone, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if _, err := s.records(ctx, sortedNames, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return s.line(ctx, "write-tree")
}

// base returns the snapshot that later ones build on, or nil if it is lost.
func (s snapshotStore) base(ctx context.Context) (*eventsv1.Snapshot, error) {
	base := &eventsv1.Snapshot{}
	file, _ := os.ReadFile(filepath.Join(s.gitDir, "base"))
	sum, saved, _ := bytes.Cut(file, []byte("\n"))
	if intact := string(sum) == blob.Hash(saved) && proto.Unmarshal(saved, base) == nil && len(base.GetPacks()) == 1; !intact {
		return nil, nil
	}
	if stored, err := s.blobs.Has(ctx, base.GetPacks()[0]); !stored {
		return nil, err
	}
	return base, nil
}

// pack returns the objects that revisions reach, in a file at objects.pack.
func (s snapshotStore) pack(ctx context.Context, revisions string) (*os.File, error) {
	name := filepath.Join(s.gitDir, "objects.pack")
	_ = os.Remove(name)
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	if err := s.run(ctx, strings.NewReader(revisions), file, "pack-objects", "--revs", "--stdout", "--window=0", "-q"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// newBase also makes the pack the repository's only objects, which bounds its
// size. If that is cut short, git misses objects and Snapshot starts afresh.
func (s snapshotStore) newBase(ctx context.Context, tree string) (*eventsv1.Snapshot, error) {
	file, err := s.pack(ctx, tree+"\n")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	pack, err := s.blobs.Put(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("storing the snapshot: %w", err)
	}
	base := &eventsv1.Snapshot{Tree: tree, Packs: []*eventsv1.Blob{pack}}
	saved, err := proto.Marshal(base)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(filepath.Join(s.gitDir, "objects")), initGitDir(s.gitDir)); err != nil {
		return nil, err
	}
	kept := filepath.Join(s.gitDir, "objects/pack/base.pack")
	if err := os.Rename(file.Name(), kept); err != nil {
		return nil, err
	}
	if err := s.run(ctx, nil, nil, "index-pack", kept); err != nil {
		return nil, err
	}
	return base, ensureFile(filepath.Join(s.gitDir, "base"), blob.Hash(saved)+"\n"+string(saved))
}
