package inplace

import (
	"errors"
	"fmt"
	"path/filepath"
)

// Confine keeps what is collected from Snapshot to the sources at location: a
// link that leads out of them is left out.
func (f *Folder) Confine(location string) error {
	within, err := realPath(location)
	if err != nil {
		return fmt.Errorf("%s: %w; give the folder that holds the sources", location, errors.Unwrap(err))
	}
	f.sources = &Folder{dir: f.dir, within: within, enclosure: f.enclosure}
	return nil
}

func (f *Folder) leavesOut(path string) bool {
	if f.within == "" {
		return false
	}
	target, err := realPath(path)
	if err == nil {
		_, err = onDisk(target)
	}
	if err == nil {
		target, err = filepath.Rel(f.within, target)
	}
	return err != nil || !filepath.IsLocal(target)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
