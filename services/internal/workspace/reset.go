package workspace

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// scan stamps the workspace. It stays out of what is only cache, and out of
// folders for which skip, if given, is true.
func (w *Workspace) scan(ctx context.Context, cache []string, skip func(name string) bool) (map[string]stamp, error) {
	top, err := stampOf(w.Dir())
	if err != nil {
		return nil, err
	}
	unseal(w.Dir(), top)
	all := make(map[string]stamp, len(w.layout))
	return all, walk(ctx, w.Dir(), func(name string, found stamp) bool {
		if found.isDir() {
			found = unseal(filepath.Join(w.Dir(), name), found)
		}
		all[name] = found
		return found.isDir() && !w.onlyCache(name, cache) && (skip == nil || !skip(name))
	})
}

func (w *Workspace) onlyCache(name string, cache []string) bool {
	return within(name, cache...) && !w.layout[name].exists()
}

// reset makes the folder hold the layout, the caches and, if they are still
// good, the results of setup. It reports whether the manifest changed.
func (w *Workspace) reset(ctx context.Context, setupKey string) (changed bool, err error) {
	if top, _ := stampOf(w.Dir()); !top.isDir() {
		if err := os.RemoveAll(w.Dir()); err != nil {
			return false, err
		}
	}
	if err := os.MkdirAll(w.Dir(), 0o700); err != nil {
		return false, err
	}
	if err := os.Chmod(w.Dir(), 0o755); err != nil {
		return false, err
	}
	if w.root, err = os.OpenRoot(w.Dir()); err != nil {
		return false, err
	}
	old := loadManifest(w.inSlot("manifest"))
	// What lies at a path that was no cache before is some task's litter.
	cache := slices.DeleteFunc(slices.Clone(w.cache), func(name string) bool { return !slices.Contains(old.Cache, name) })
	found, err := w.scan(ctx, cache, nil)
	if err != nil {
		return false, err
	}
	w.manifest = manifest{Records: make(map[string]record, len(old.Records)), Cache: w.cache}
	if old.SetupKey == setupKey && w.setupIntact(old, found) {
		w.manifest.SetupKey = setupKey
	}
	for name, was := range old.Records {
		if w.stillGood(name, was, found[name]) {
			w.manifest.Records[name] = was
		}
	}
	kept := len(w.manifest.Records)
	if err := w.sweep(found, cache); err != nil {
		return false, err
	}
	if err := w.fill(ctx); err != nil {
		return false, err
	}
	return kept != len(old.Records) || kept != len(w.manifest.Records) ||
		old.SetupKey != w.manifest.SetupKey || !slices.Equal(old.Cache, w.cache), nil
}

// remember saves the manifest, and returns once any edit would contradict it.
func (w *Workspace) remember() error {
	return errors.Join(w.manifest.save(w.inSlot("manifest")), awaitTick(w.inSlot("clock")))
}

func (w *Workspace) stillGood(name string, was record, found stamp) bool {
	if was.BySetup {
		return w.manifest.SetupKey != ""
	}
	return was.Origin == w.layout[name].origin && (found == was.Stamp || found.isDir() && was.Stamp.isDir())
}

// sweep removes whatever the manifest does not vouch for, except caches.
func (w *Workspace) sweep(found map[string]stamp, cache []string) error {
	var litter []string
	for name, now := range found {
		was, vouched := w.manifest.Records[name]
		wanted := w.layout[name]
		holdsCache := slices.ContainsFunc(cache, func(root string) bool { return within(root, name) || within(name, root) })
		switch {
		case w.onlyCache(name, cache) && (vouched || !now.isLink()):
		case vouched && now.isDir() && now != was.Stamp:
			if err := unix.Chmod(filepath.Join(w.Dir(), name), was.Stamp.Mode&0o7777); err != nil {
				return &os.PathError{Op: "chmod", Path: name, Err: err}
			}
		case vouched:
		case now.isDir() && holdsCache && (wanted.isFolder() || !wanted.exists()):
		default:
			litter = append(litter, name)
		}
	}
	slices.Sort(litter)
	for _, name := range litter {
		if err := RemoveAll(filepath.Join(w.Dir(), name)); err != nil {
			return err
		}
	}
	return nil
}

// fill writes the items that the manifest lacks, and records them.
func (w *Workspace) fill(ctx context.Context) error {
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(w.layout)), func(name string) bool {
		_, present := w.manifest.Records[name]
		return present
	})
	slices.Sort(missing)
	var names, ids []string
	for _, name := range missing {
		err := ctx.Err()
		switch wanted := w.layout[name]; {
		case err != nil:
		case wanted.isFolder():
			err = w.root.MkdirAll(name, 0o777)
		case wanted.content != nil:
			err = writeContent(ctx, w.blobs, w.root, name, wanted.content)
		case wanted.lent.exists():
			err = w.lend(name, wanted.lent)
		default:
			names, ids = append(names, name), append(ids, wanted.object)
		}
		if err != nil {
			return err
		}
	}
	err := w.objects.each(ctx, ids, func(i int, _ int64, content io.Reader) error {
		return writeFile(w.root, names[i], w.layout[names[i]].kind, content)
	})
	if err != nil {
		return err
	}
	for _, name := range missing {
		written, err := stampOf(filepath.Join(w.Dir(), name))
		if err != nil {
			return err
		}
		w.manifest.Records[name] = record{Stamp: written, Origin: w.layout[name].origin}
	}
	return nil
}
