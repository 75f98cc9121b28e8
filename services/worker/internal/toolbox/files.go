package toolbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const (
	privateDir = ".agentloop"
	// maxFileBytes bounds what the worker's own process holds in memory.
	maxFileBytes = 32 << 20
	byteOrder    = "\uFEFF"
)

var errTooLarge = errors.New("too large for this tool")

// local returns a model's path as one from the top of the workspace. Symbolic
// links are left to os.Root.
func (b *Box) local(name string) (string, error) {
	clean := filepath.Clean(name)
	if filepath.IsAbs(clean) {
		clean, _ = filepath.Rel(b.root.Name(), clean)
	}
	if !filepath.IsLocal(clean) {
		return "", fmt.Errorf("%s is outside the workspace; give a path from its top", name)
	}
	return clean, nil
}

// open returns a regular file. Without O_NONBLOCK a named pipe would wait for ever.
func (b *Box) open(name string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := b.root.OpenFile(name, flag|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, nil, explain(name, err)
	}
	info, err := file.Stat()
	switch {
	case err == nil && info.IsDir():
		err = explain(name, syscall.EISDIR)
	case err == nil && !info.Mode().IsRegular():
		err = explain(name, syscall.ENXIO)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func explain(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; find it with list_files", name, fs.ErrNotExist)
	case errors.Is(err, syscall.EISDIR):
		return fmt.Errorf("%s is a folder; name a file in it", name)
	case errors.Is(err, syscall.ENXIO):
		return fmt.Errorf("%s is not a regular file", name)
	case strings.Contains(err.Error(), "escapes from parent"): // The os package does not export this error.
		return fmt.Errorf("%s is reached by a link that leads outside the workspace", name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (b *Box) load(name string) ([]byte, error) {
	file, info, err := b.open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is %w (%d bytes); use run_command with head, grep or sed", name, errTooLarge, info.Size())
	}
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}

// Text returns a file as UTF-8 with LF line ends. A missing one is fs.ErrNotExist.
func (b *Box) Text(name string) (string, error) {
	name, err := b.local(name)
	if err != nil {
		return "", err
	}
	content, err := b.load(name)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read as text: %w", name, err)
	}
	return text, nil
}

// Write creates or replaces a file. One that had CRLF line ends or a byte order
// mark keeps them, since Text shows neither.
func (b *Box) Write(name, text string) error {
	name, err := b.local(name)
	if err != nil {
		return err
	}
	if old, err := b.load(name); err == nil {
		if mostlyCRLF(string(old)) {
			text = withCRLF(text)
		}
		if strings.HasPrefix(string(old), byteOrder) {
			text = byteOrder + strings.TrimPrefix(text, byteOrder)
		}
	}
	return b.store(name, text)
}

// store writes in place, which keeps the file's mode and any link to it.
func (b *Box) store(name, content string) error {
	if err := b.root.MkdirAll(path.Dir(name), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return explain(name, err)
	}
	file, info, err := b.open(name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	// Its other name may be outside the workspace, as in pnpm's store.
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		return fmt.Errorf("%s is a hard link, so writing would change another file too; remove it first", name)
	}
	if err := file.Truncate(0); err != nil {
		return explain(name, err)
	}
	b.wrote = b.wrote || !strings.HasPrefix(name, privateDir+"/")
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func mostlyCRLF(text string) bool {
	return 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func withCRLF(text string) string { return strings.ReplaceAll(withLF(text), "\n", "\r\n") }
