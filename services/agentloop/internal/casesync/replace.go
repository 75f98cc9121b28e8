package casesync

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// stagedName is fixed, so the next pull clears away what a killed one left.
const stagedName = ".pull.tmp"

// replace puts text in place of the file that was judged, or deletes that if
// text is empty. A reader sees the old file or the new one, whole.
func (f folder) replace(p *pair, before localFile, text string, maxBytes int64) error {
	target := path.Join(f.dir, p.name)
	staged := path.Join(path.Dir(target), stagedName)
	defer f.project.Remove(staged) //nolint:errcheck // it is usually gone
	var err error
	if text != "" {
		err = f.stage(staged, before, text)
	}
	if err == nil {
		// Syncing took a while, so look again at the last moment.
		if _, err := f.readUnchanged(p, maxBytes); err != nil {
			return err
		}
		if text == "" {
			err = f.project.Remove(target)
		} else {
			err = f.project.Rename(staged, target)
		}
	}
	if err != nil {
		return fmt.Errorf("it cannot be written: %w; make room, or make %s writable", reason(err), path.Dir(target))
	}
	return nil
}

// flush makes the files' names durable.
func (f folder) flush() {
	for _, sub := range append(casefile.Folders(), ".") {
		if dir, err := f.project.Open(path.Join(f.dir, sub)); err == nil {
			_ = dir.Sync() // some file systems cannot
			_ = dir.Close()
		}
	}
}

// stage keeps the old file's permissions, byte-order mark and line ends, so that
// git shows only what changed.
func (f folder) stage(staged string, before localFile, text string) error {
	if bytes.Contains(before.content, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(before.content, []byte("\ufeff")) {
		text = "\ufeff" + text
	}
	if err := f.project.MkdirAll(path.Dir(staged), 0o755); err != nil {
		return err
	}
	if err := f.project.Remove(staged); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := f.project.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(text); err == nil && before.hash != absent {
		err = file.Chmod(before.mode)
	}
	return cmp.Or(err, file.Sync(), file.Close())
}
