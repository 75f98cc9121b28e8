package workspace

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// layout is what a Spec puts in a workspace before setup, by path.
type layout map[string]item

// item is a folder, or a file from one of three places.
type item struct {
	// origin differs whenever the content may. It is empty for no item.
	origin string
	kind   eventsv1.FileKind

	object  string            // From the snapshot.
	content *eventsv1.Content // From the overlay.
	lent    stamp             // From a shared path of the project.
}

var folder = item{origin: "folder"}

func (i item) exists() bool   { return i.origin != "" }
func (i item) isFolder() bool { return i.origin == folder.origin }

// tracked reports whether editing or deleting the item is a change.
func (i item) tracked() bool { return i.object != "" || i.content != nil }

func (w *Workspace) plan(ctx context.Context, spec Spec) (layout, error) {
	files := layout{}
	if spec.Snapshot != nil {
		var err error
		if files, err = w.objects.tree(ctx); err != nil {
			return nil, err
		}
	}
	for _, file := range spec.Files {
		delete(files, file.GetPath())
		if after := file.GetAfter(); after != nil {
			origin := fmt.Sprint(int(after.GetKind()), " ", after.GetBlob().GetSha256())
			files[file.GetPath()] = item{origin: origin, kind: after.GetKind(), content: after}
		}
	}
	for name := range files {
		if err := files.addParents(name); err != nil {
			return nil, err
		}
	}
	for _, name := range w.share {
		if err := files.addShared(ctx, w.projectDir, name); err != nil {
			return nil, fmt.Errorf("sharing %s: %w", name, err)
		}
	}
	return files, nil
}

func (l layout) addParents(name string) error {
	for parent := range parents(name) {
		if l[parent].exists() && !l[parent].isFolder() {
			return bothFileAndFolder(parent)
		}
	}
	for parent := range parents(name) {
		l[parent] = folder
	}
	return nil
}
