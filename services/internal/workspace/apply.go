package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Outdated says that files were edited after the change was made from them.
type Outdated struct { //nolint:errname // It reads as the outcome of Apply.
	Paths []string
}

func (o *Outdated) Error() string {
	const shown = 10
	list := strings.Join(o.Paths[:min(shown, len(o.Paths))], ", ")
	if len(o.Paths) > shown {
		list += fmt.Sprintf(" and %d more", len(o.Paths)-shown)
	}
	return fmt.Sprintf("nothing was applied, because of newer edits to %s; set them aside, or run the loop again", list)
}

// Apply puts all of files in dir, or none, and returns the paths that it wrote
// or deleted. A file that is already as it should be is left alone, so an Apply
// that was killed is finished by another. The error may be an *Outdated.
func Apply(ctx context.Context, blobs *blob.Store, dir string, files []*eventsv1.FileChange) (written []string, err error) {
	if err := checkChanges(files); err != nil {
		return nil, err
	}
	for _, file := range files {
		if Reserved(file.GetPath()) || startsWith(file.GetPath(), privateDir) {
			return nil, &Refusal{file.GetPath(), "is agentloop's own", "leave it out of the change"}
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	held, err := waitForLock(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock(held)

	due, err := pending(root, files)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	swap, err := stage(ctx, blobs, root, due)
	if err != nil {
		return nil, err
	}
	// Fetching can take long enough for a person to save a file.
	if _, err := pending(root, due); err != nil {
		return nil, errors.Join(err, swap.clean())
	}
	if err := swap.commit(); err != nil {
		return nil, err
	}
	for _, file := range due {
		written = append(written, file.GetPath())
	}
	return written, nil
}

// pending returns the changes that are still to be made, sorted by path.
func pending(root *os.Root, files []*eventsv1.FileChange) (due []*eventsv1.FileChange, err error) {
	deleted := map[string]bool{}
	for _, file := range files {
		deleted[file.GetPath()] = file.GetAfter() == nil
	}
	var outdated []string
	for _, file := range files {
		current, obstacles, err := inspect(root, file.GetPath())
		if err != nil {
			return nil, err
		}
		blocked := file.GetAfter() != nil && slices.ContainsFunc(obstacles, func(name string) bool { return !deleted[name] })
		switch {
		case same(current, file.GetAfter()):
		case same(current, file.GetBefore()) && !blocked:
			due = append(due, file)
		default:
			outdated = append(outdated, file.GetPath())
		}
	}
	if len(outdated) > 0 {
		slices.Sort(outdated)
		return nil, &Outdated{outdated}
	}
	sortByPath(due)
	return due, nil
}

// inspect returns the file at name or, if there is none, the files that are in
// the way of one: at a parent's path, or in a folder at name.
func inspect(root *os.Root, name string) (current *eventsv1.Content, obstacles []string, err error) {
	steps := slices.AppendSeq([]string{name}, parents(name))
	for _, step := range slices.Backward(steps) {
		info, err := root.Lstat(step)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil, nil
		case err != nil:
			return nil, nil, err
		case info.IsDir():
		case step != name:
			return nil, []string{step}, nil
		default:
			current, err = identify(root, name)
			return current, nil, err
		}
	}
	err = fs.WalkDir(root.FS(), name, func(below string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			obstacles = append(obstacles, below)
		}
		return err
	})
	return nil, obstacles, err
}

// identify hashes a file without storing it.
func identify(root *os.Root, name string) (*eventsv1.Content, error) {
	file, err := openSource(root, name)
	if err != nil {
		return nil, err
	}
	defer file.close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return &eventsv1.Content{Kind: file.kind, Blob: &eventsv1.Blob{Sha256: hex.EncodeToString(sum.Sum(nil))}}, err
}
