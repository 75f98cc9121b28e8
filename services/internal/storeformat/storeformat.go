// Package storeformat numbers the layout of all that agentloop stores, so that
// an older program refuses what it would misread or damage.
package storeformat

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Current rises with any change that an older program cannot pass over. See docs/upgrades.md.
const Current = 1

// NewerError says that a later agentloop wrote something.
type NewerError struct {
	What   string
	Format int
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s has format %d, and this agentloop reads up to format %d; it is left as it is, so upgrade agentloop", e.What, e.Format, Current)
}

// Check accepts a format, as it was written down, that this program reads. None at all is the first.
func Check(what, written string) error {
	if written = strings.TrimSpace(written); written == "" {
		return nil
	}
	switch format, err := strconv.Atoi(written); {
	case err != nil || format < 1:
		return fmt.Errorf("%s gives its format as %.20q, which is no number; it is damaged, so restore a backup", what, written)
	case format > Current:
		return &NewerError{what, format}
	}
	return nil
}

// Claim checks the format of a folder, and writes it down if the folder is new. The caller holds the folder's lock.
func Claim(dir string) error {
	path := filepath.Join(dir, "format")
	written, err := os.ReadFile(path)
	switch {
	case len(written) > 0:
		return Check(path, string(written))
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendln(nil, Current), 0o600)
}
