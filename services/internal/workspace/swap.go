package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// swap exchanges files of the user's tree for new ones. Both wait in a staging
// folder, so that a step is a rename and can be undone.
type swap struct {
	root    *os.Root
	staging string
	files   []*eventsv1.FileChange
	undo    []func() error
}

// stage fetches the new files, and touches none of the user's.
func stage(ctx context.Context, blobs *blob.Store, root *os.Root, files []*eventsv1.FileChange) (*swap, error) {
	s := &swap{root: root, staging: ".agentloop-apply-" + rand.Text(), files: files}
	if err := root.Mkdir(s.staging, 0o777); err != nil {
		return nil, fmt.Errorf("writing in %s: %w", root.Name(), err)
	}
	// If a kill leaves the folder behind, git and snapshots pass over it.
	err := root.WriteFile(s.staging+"/.gitignore", []byte("*\n"), 0o666)
	for i := 0; i < len(files) && err == nil; i++ {
		if files[i].GetAfter() != nil {
			err = s.fetch(ctx, blobs, files[i], s.staged("new", i))
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.clean())
	}
	return s, nil
}

func (s *swap) staged(side string, i int) string { return fmt.Sprint(s.staging, "/", side, i) }

func (s *swap) clean() error { return s.root.RemoveAll(s.staging) }

func (s *swap) fetch(ctx context.Context, blobs *blob.Store, file *eventsv1.FileChange, staged string) error {
	if err := writeContent(ctx, blobs, s.root, staged, file.GetAfter()); err != nil {
		return err
	}
	if file.GetAfter().GetKind() == symlink {
		target, err := s.root.Readlink(staged)
		return errors.Join(err, checkLinkTarget(file.GetPath(), target))
	}
	written, err := s.root.Open(staged)
	if err != nil {
		return err
	}
	defer written.Close()
	if old, err := s.root.Lstat(file.GetPath()); err == nil && old.Mode().IsRegular() {
		if err := written.Chmod(keepPermissions(old.Mode().Perm(), file)); err != nil {
			return err
		}
	}
	return written.Sync()
}

func keepPermissions(old fs.FileMode, file *eventsv1.FileChange) fs.FileMode {
	switch file.GetAfter().GetKind() {
	case file.GetBefore().GetKind():
		return old
	case executable:
		return old | 0o100 | old&0o044>>2 // Whoever may read it may run it.
	default:
		return old &^ 0o111
	}
}

func (s *swap) commit() error {
	err := s.exchange()
	if err != nil {
		for _, undo := range slices.Backward(s.undo) {
			if failure := undo(); failure != nil {
				return fmt.Errorf("%w; undoing the rest failed too, and the originals are in %s: %w", err, s.staging, failure)
			}
		}
		return errors.Join(fmt.Errorf("nothing was applied: %w", err), s.clean())
	}
	for _, file := range s.files {
		if file.GetAfter() == nil {
			s.pruneEmptyParents(file.GetPath())
		}
	}
	return s.clean()
}

// exchange deletes first, which makes room where a file and a folder swap.
func (s *swap) exchange() error {
	for i, file := range s.files {
		if file.GetAfter() == nil {
			if err := s.move(file.GetPath(), s.staged("old", i)); err != nil {
				return err
			}
		}
	}
	for i, file := range s.files {
		if file.GetAfter() != nil {
			if err := s.put(file.GetPath(), s.staged("new", i), s.staged("old", i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *swap) put(name, replacement, backup string) error {
	for _, parent := range slices.Backward(slices.Collect(parents(name))) {
		if s.root.Mkdir(parent, 0o777) == nil {
			s.undo = append(s.undo, func() error { return s.root.Remove(parent) })
		}
	}
	// With a second link as the backup, the path is never missing.
	if s.root.Link(name, backup) == nil {
		if err := s.root.Rename(replacement, name); err != nil {
			return err
		}
		s.undo = append(s.undo, func() error { return s.root.Rename(backup, name) })
		return nil
	}
	if err := s.move(name, backup); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.move(replacement, name)
}

func (s *swap) move(from, to string) error {
	err := s.root.Rename(from, to)
	if err == nil {
		s.undo = append(s.undo, func() error { return s.root.Rename(to, from) })
	}
	return err
}

func (s *swap) pruneEmptyParents(name string) {
	for parent := range parents(name) {
		if info, err := s.root.Lstat(parent); err == nil && (!info.IsDir() || s.root.Remove(parent) != nil) {
			return
		}
	}
}
