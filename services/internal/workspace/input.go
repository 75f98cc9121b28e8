package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// ReadInput stores a file, or a folder without its .git and .agentloop, as the
// input that lies at .agentloop/inputs/NAME.
func ReadInput(ctx context.Context, blobs *blob.Store, name, location string, maxFile int64) (*eventsv1.Input, error) {
	if checkPath(name) != nil || strings.Contains(name, "/") {
		return nil, &Refusal{name, "cannot name an input", "use letters, digits and underscores"}
	}
	input := &eventsv1.Input{Text: path.Join(privateDir, "inputs", name)}
	if err := readInput(ctx, blobs, input, location, maxFile); err != nil {
		return nil, fmt.Errorf("input %s: %w", name, err)
	}
	sortByPath(input.GetFiles())
	return input, nil
}

func readInput(ctx context.Context, blobs *blob.Store, input *eventsv1.Input, location string, maxFile int64) error {
	info, err := os.Stat(location)
	switch err = refuseUnreadable(location, err); {
	case errors.Is(err, fs.ErrNotExist):
		return &Refusal{location, "does not exist", "give the path of a file or folder"}
	case err != nil:
		return err
	case !info.IsDir() && !info.Mode().IsRegular():
		return notAFile(location)
	}
	dir, err := realPath(location)
	if err != nil {
		return err
	}
	var names []string
	if info.IsDir() {
		err = walk(ctx, dir, func(name string, found stamp) bool {
			wanted := !inGitDir(name) && path.Base(name) != privateDir
			if wanted && !found.isDir() {
				names = append(names, name)
			}
			return wanted
		})
	} else {
		dir, names = filepath.Dir(dir), []string{filepath.Base(dir)}
	}
	if err != nil {
		return refuseUnreadable(location, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return refuseUnreadable(location, err)
	}
	defer root.Close()
	for _, name := range names {
		file := &eventsv1.FileChange{Path: input.GetText()}
		if info.IsDir() {
			file.Path += "/" + name
		}
		if file.After, err = storeFile(ctx, blobs, root, name, maxFile); err != nil {
			return err
		}
		input.Files = append(input.Files, file)
	}
	return nil
}
