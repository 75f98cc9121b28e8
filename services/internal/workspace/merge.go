package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Git merges in memory, so larger files count as binary.
const largestMergeable = 32 << 20

// Layer is what one stage changed.
type Layer struct {
	Stage string
	Files []*eventsv1.FileChange
}

// Conflict says that two stages' changes to a path cannot both be kept.
type Conflict struct { //nolint:errname // Git's word.
	Path string
	// Stage is the later of the two.
	Stage, Other string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("stages %s and %s made conflicting changes to %q; let one need the other, or change different lines",
		c.Other, c.Stage, c.Path)
}

// history is what the layers so far did to one path.
type history struct {
	original, current, lastAfter *eventsv1.Content
	// layer is the last to have changed current.
	layer int
}

// Merge combines layers, which come in topological order, as git would. tree is
// the net change against the snapshot. merged holds the paths whose content is
// not simply the last layer's. The error may be a *Conflict.
// Without blobs it needs no git, and two edits of one file always conflict.
func Merge(ctx context.Context, blobs *blob.Store, layers []Layer) (tree, merged []*eventsv1.FileChange, err error) {
	paths := map[string]*history{}
	for i, layer := range layers {
		if err := checkChanges(layer.Files); err != nil {
			return nil, nil, err
		}
		for _, file := range layer.Files {
			h := paths[file.GetPath()]
			if h == nil {
				h = &history{original: file.GetBefore(), current: file.GetBefore(), layer: i}
				paths[file.GetPath()] = h
			}
			next, ok, err := mergeContent(ctx, blobs, file.GetBefore(), h.current, file.GetAfter())
			if err != nil {
				return nil, nil, fmt.Errorf("merging %s: %w", file.GetPath(), err)
			}
			if !ok {
				return nil, nil, &Conflict{Path: file.GetPath(), Stage: layer.Stage, Other: layers[h.layer].Stage}
			}
			if !same(next, h.current) {
				h.current, h.layer = next, i
			}
			h.lastAfter = file.GetAfter()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		h := paths[name]
		for parent := range parents(name) {
			if above := paths[parent]; h.current != nil && above != nil && above.current != nil {
				later, earlier := layers[max(h.layer, above.layer)], layers[min(h.layer, above.layer)]
				return nil, nil, &Conflict{Path: parent, Stage: later.Stage, Other: earlier.Stage}
			}
		}
		change := &eventsv1.FileChange{Path: name, Before: h.original, After: h.current}
		if !same(h.current, h.original) {
			tree = append(tree, change)
		}
		if !same(h.current, h.lastAfter) {
			merged = append(merged, change)
		}
	}
	return tree, merged, nil
}

func mergeContent(ctx context.Context, blobs *blob.Store, base, ours, theirs *eventsv1.Content) (_ *eventsv1.Content, ok bool, err error) {
	isFile := func(c *eventsv1.Content) bool { return c != nil && c.GetKind() != symlink }
	switch {
	case same(ours, base):
		return theirs, true, nil
	case same(ours, theirs), same(theirs, base):
		return ours, true, nil
	case !isFile(base) || !isFile(ours) || !isFile(theirs):
		return nil, false, nil
	}
	result := &eventsv1.Content{Kind: ours.GetKind()}
	if ours.GetKind() == base.GetKind() {
		result.Kind = theirs.GetKind()
	}
	switch {
	case sameBytes(ours, base):
		result.Blob = theirs.GetBlob()
	case sameBytes(ours, theirs), sameBytes(theirs, base):
		result.Blob = ours.GetBlob()
	default:
		result.Blob, err = mergeText(ctx, blobs, base.GetBlob(), ours.GetBlob(), theirs.GetBlob())
	}
	return result, result.GetBlob() != nil, err
}

// mergeText returns nil for a conflict.
func mergeText(ctx context.Context, blobs *blob.Store, base, ours, theirs *eventsv1.Blob) (*eventsv1.Blob, error) {
	if blobs == nil || max(base.GetSize(), ours.GetSize(), theirs.GetSize()) > largestMergeable {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "agentloop-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for name, side := range map[string]*eventsv1.Blob{"base": base, "ours": ours, "theirs": theirs} {
		if err := download(ctx, blobs, side, filepath.Join(dir, name)); err != nil {
			return nil, err
		}
		if binary, err := isBinary(filepath.Join(dir, name)); binary || err != nil {
			return nil, err
		}
	}
	if err := fillGitDir(dir); err != nil {
		return nil, err
	}
	err = git{gitDir: dir}.run(ctx, nil, nil, "merge-file", "-q", "ours", "base", "theirs")
	// The exit status counts the conflicts, up to 127.
	if failure, failed := errors.AsType[*gitError](err); failed && failure.code > 0 && failure.code <= 127 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	result, err := os.Open(filepath.Join(dir, "ours"))
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return blobs.Put(ctx, result)
}

// isBinary looks as far as git does.
func isBinary(name string) (bool, error) {
	file, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 8000))
	return bytes.IndexByte(head, 0) >= 0, err
}
