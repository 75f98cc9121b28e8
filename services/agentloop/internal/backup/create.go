package backup

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	if err := os.Rename(staged.Name(), path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		defer folder.Close()
		_ = folder.Sync() // some file systems cannot
	}
	return nil
}

// Spare renames the backup at path if it may hold what its successor has lost, and returns its new name.
func Spare(path string, successor Manifest) (string, error) {
	old, isBackup := manifestAt(path)
	emptied := old.Loops > 0 && successor.Loops == 0 || old.Cases > 0 && successor.Cases == 0
	newlyMissing := slices.ContainsFunc(successor.Missing, func(what string) bool { return !slices.Contains(old.Missing, what) })
	if !isBackup || !emptied && !newlyMissing {
		return "", nil
	}
	extension := filepath.Ext(path)
	aside := strings.TrimSuffix(path, extension) + old.Made.Format("-20060102T150405.000Z") + extension
	return aside, os.Rename(path, aside)
}

func manifestAt(path string) (Manifest, bool) {
	file, err := zip.OpenReader(path)
	if err != nil {
		return Manifest{}, false
	}
	defer file.Close()
	archive := &Archive{file: file}
	err = archive.readManifest()
	return archive.Manifest, err == nil
}
