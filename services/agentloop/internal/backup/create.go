package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Create makes a file whole and durably, or not at all. It replaces one that is there.
func Create(path string, mode fs.FileMode, fill func(*os.File) error) error {
	staged, err := os.CreateTemp(filepath.Dir(path), ".agentloop-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	if err := fill(staged); err != nil {
		return errors.Join(err, staged.Close())
	}
	if err := errors.Join(staged.Chmod(mode), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}
