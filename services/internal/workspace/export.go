package workspace

import (
	"context"
	"os"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Export writes the After sides of files under dir, over any that are there.
func Export(ctx context.Context, blobs *blob.Store, dir string, files []*eventsv1.FileChange) error {
	if err := checkChanges(files); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if err := checkExport(root, file); err != nil {
			return err
		}
	}
	return writeAfters(ctx, blobs, root, files)
}

// checkExport keeps a file from landing elsewhere, as in .git, through a link
// that an earlier export left.
func checkExport(root *os.Root, file *eventsv1.FileChange) error {
	if file.GetAfter() == nil {
		return nil
	}
	for parent := range parents(file.GetPath()) {
		if _, err := root.Readlink(parent); err == nil {
			return &Refusal{file.GetPath(), "would be written through the symbolic link " + parent, "choose an empty folder"}
		}
	}
	if file.GetAfter().GetKind() == symlink {
		return checkLinkTarget(file.GetPath(), string(file.GetAfter().GetBlob().GetInline()))
	}
	return nil
}

func writeAfters(ctx context.Context, blobs *blob.Store, root *os.Root, files []*eventsv1.FileChange) error {
	for _, file := range files {
		if file.GetAfter() == nil {
			continue
		}
		if err := writeContent(ctx, blobs, root, file.GetPath(), file.GetAfter()); err != nil {
			return err
		}
	}
	return nil
}
