package workspace

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // Git names its objects so.
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Changes stores what differs from the state after Open, sorted by path. A
// declared folder stands for all that is in it.
//
// With a snapshot, that is every edit and deletion, and every new file that is
// declared, Reserved, or neither ignored nor a well-known cache. Without one,
// it is only the declared files that exist.
//
// Before is always what the Spec gave, even where setup then changed the file.
func (w *Workspace) Changes(ctx context.Context, declared []string) ([]*eventsv1.FileChange, error) {
	declared = slices.Clone(declared)
	for i, name := range declared {
		declared[i] = path.Clean(name)
	}
	if top, _ := stampOf(w.Dir()); !top.isDir() {
		return nil, &Refusal{w.Dir(), "was removed", "leave the workspace's own folder in place"}
	}
	found, err := w.scan(ctx, w.cache, func(dir string) bool {
		return startsWith(dir, privateDir) || inGitDir(dir) || !w.layout[dir].exists() && !w.mayHoldChanges(dir, declared)
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, refuseUnreadable(failure.Path, err)
	} else if err != nil {
		return nil, err
	}
	names, err := w.touched(ctx, found, declared)
	if err != nil {
		return nil, err
	}
	var changes, fromSnapshot []*eventsv1.FileChange
	for _, name := range names {
		was, now := w.layout[name], found[name]
		change := &eventsv1.FileChange{Path: name, Before: was.content}
		present := now.exists() && !now.isDir()
		if present && w.matchesSnapshot(name) {
			continue
		}
		if err = checkPath(name); err == nil && present {
			change.After, err = storeFile(ctx, w.blobs, w.root, name, w.maxFile)
		}
		switch {
		case err != nil:
			return nil, err
		case was.object != "":
			fromSnapshot = append(fromSnapshot, change)
		case !same(change.GetBefore(), change.GetAfter()):
			changes = append(changes, change)
		}
	}
	if err := w.storeBefores(ctx, fromSnapshot); err != nil {
		return nil, err
	}
	changes = append(changes, fromSnapshot...)
	sortByPath(changes)
	return changes, nil
}

// touched lists the paths that count, and whose stamps have changed.
func (w *Workspace) touched(ctx context.Context, found map[string]stamp, declared []string) ([]string, error) {
	whole := w.objects.snapshot != nil
	var names, unlessIgnored []string
	for name, now := range found {
		was := w.manifest.Records[name]
		switch {
		case now.isDir() || now == was.Stamp || startsWith(name, privateDir) || inGitDir(name):
		case w.layout[name].tracked():
			if whole || within(name, declared...) {
				names = append(names, name)
			}
		case whole && Reserved(name):
			names = append(names, name)
		case within(name, w.share...) || within(name, w.cache...):
		case w.isDeclared(name, declared):
			names = append(names, name)
		case whole && !inToolCache(name, found, w.layout) && (!was.BySetup || was.Stamp.isDir()):
			unlessIgnored = append(unlessIgnored, name)
		}
	}
	unignored, err := w.unignored(ctx, unlessIgnored, found)
	if err != nil {
		return nil, err
	}
	names = append(names, unignored...)
	slices.Sort(names)

	var deleted []string
	for name, file := range w.layout {
		now := found[name]
		gone := file.tracked() && now != w.manifest.Records[name].Stamp && (!now.exists() || now.isDir())
		if gone && (whole || displaced(name, names)) {
			deleted = append(deleted, name)
		}
	}
	return append(names, deleted...), nil
}

// displaced reports whether a file cannot exist together with the new ones.
func displaced(name string, created []string) bool {
	return within(name, created...) || slices.ContainsFunc(created, func(other string) bool { return within(other, name) })
}

// matchesSnapshot spares storing a file that was only rewritten as it was.
func (w *Workspace) matchesSnapshot(name string) bool {
	was := w.layout[name]
	if was.object == "" {
		return false
	}
	file, err := openSource(w.root, name)
	if err != nil {
		return false
	}
	defer file.close()
	if file.kind != was.kind || checkSize(name, file.size, w.maxFile) != nil {
		return false
	}
	sum := sha1.New() //nolint:gosec // Git names its objects so.
	fmt.Fprintf(sum, "blob %d\x00", file.size)
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == was.object
}

func (w *Workspace) storeBefores(ctx context.Context, changes []*eventsv1.FileChange) error {
	ids := make([]string, len(changes))
	for i, change := range changes {
		ids[i] = w.layout[change.GetPath()].object
	}
	return w.objects.each(ctx, ids, func(i int, size int64, content io.Reader) error {
		stored, err := w.storeStream(ctx, size, content)
		if err != nil {
			return fmt.Errorf("storing the original of %s: %w", changes[i].GetPath(), err)
		}
		changes[i].Before = &eventsv1.Content{Blob: stored, Kind: w.layout[changes[i].GetPath()].kind}
		return nil
	})
}

func (w *Workspace) storeStream(ctx context.Context, size int64, content io.Reader) (*eventsv1.Blob, error) {
	const inMemory = 1 << 20
	if size <= inMemory {
		all, err := io.ReadAll(content)
		if err != nil {
			return nil, err
		}
		return w.blobs.Put(ctx, bytes.NewReader(all))
	}
	spool, err := os.CreateTemp(w.slot, "spool")
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	if err := os.Remove(spool.Name()); err != nil {
		return nil, err
	}
	if _, err := io.Copy(spool, content); err != nil {
		return nil, err
	}
	return w.blobs.Put(ctx, spool)
}
