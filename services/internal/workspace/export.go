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
	return writeAfters(ctx, blobs, root, files)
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
