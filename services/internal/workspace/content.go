package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

const (
	regular    = eventsv1.FileKind_FILE_KIND_REGULAR
	executable = eventsv1.FileKind_FILE_KIND_EXECUTABLE
	symlink    = eventsv1.FileKind_FILE_KIND_SYMLINK

	maxLinkTarget = 4096
)

func sameBytes(a, b *eventsv1.Content) bool {
	return a.GetBlob().GetSha256() == b.GetBlob().GetSha256()
}

// same takes nil for a missing file.
func same(a, b *eventsv1.Content) bool {
	return a.GetKind() == b.GetKind() && sameBytes(a, b)
}

// source is an open file, or a link's target.
type source struct {
	io.ReadSeeker
	kind eventsv1.FileKind
	size int64
}

func (s source) close() {
	if file, ok := s.ReadSeeker.(io.Closer); ok {
		_ = file.Close()
	}
}

// openSource opens name without following it if it is a link.
func openSource(root *os.Root, name string) (source, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return source{}, refuseUnreadable(name, err)
	}
	if info.Mode().Type() != fs.ModeSymlink {
		return openFile(root, name)
	}
	target, err := root.Readlink(name)
	return source{strings.NewReader(target), symlink, int64(len(target))}, err
}

// openFile follows links that stay inside root.
func openFile(root *os.Root, name string) (source, error) {
	info, err := root.Stat(name)
	if err != nil {
		return source{}, refuseUnreadable(name, err)
	}
	if !info.Mode().IsRegular() {
		return source{}, notAFile(name)
	}
	file, err := root.Open(name)
	if err != nil {
		return source{}, refuseUnreadable(name, err)
	}
	if info.Mode()&0o100 != 0 {
		return source{file, executable, info.Size()}, nil
	}
	return source{file, regular, info.Size()}, nil
}

func refuseUnreadable(name string, err error) error {
	switch {
	case escaped(err):
		return leadsOut(name)
	case errors.Is(err, fs.ErrPermission):
		return &Refusal{name, "cannot be read", "make it readable or remove it"}
	case errors.Is(err, syscall.ELOOP):
		return &Refusal{name, "is a loop of symbolic links", "point it at a file"}
	case errors.Is(err, syscall.ENAMETOOLONG):
		return &Refusal{name, "has too long a path", "shorten it"}
	case errors.Is(err, syscall.ENOTDIR):
		return &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	}
	return err
}

// escaped recognises os.Root's own error, which has no exported name.
func escaped(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && strings.Contains(failure.Err.Error(), "path escapes from parent")
}

func leadsOut(name string) error {
	return &Refusal{name, "leads out of its folder by a symbolic link", "use a relative link that stays inside, or a copy"}
}

func notAFile(name string) error {
	return &Refusal{name, "is not a regular file", "remove it or put a file there"}
}

// checkOwnSize is for a limit that no setting moves.
func checkOwnSize(name string, size, limit int64) error {
	if limit > 0 && size > limit {
		return &Refusal{name, fmt.Sprintf("has %d bytes, over the limit of %d", size, limit), "make it smaller"}
	}
	return nil
}

func checkSize(name string, size, limit int64) error {
	if limit > 0 && size > limit {
		cause := fmt.Sprintf("has %d bytes, over the limit of %d", size, limit)
		return &Refusal{name, cause, "make it smaller, leave it out with .gitignore, or raise limits.artifact in agentloop.yaml"}
	}
	return nil
}

func checkLinkTarget(name, target string) error {
	if path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		return leadsOut(name)
	}
	// After another link, which a later stage may add, .. could lead anywhere.
	descended := false
	for part := range strings.SplitSeq(target, "/") {
		if part == ".." && descended {
			return &Refusal{name, "is a symbolic link with .. in the middle of its target", "point it at " + path.Clean(target)}
		}
		descended = descended || part != ".." && part != "." && part != ""
	}
	return nil
}

// storeFile stores a file or link that is to leave root.
func storeFile(ctx context.Context, blobs *blob.Store, root *os.Root, name string, limit int64) (*eventsv1.Content, error) {
	if err := checkPath(name); err != nil {
		return nil, err
	}
	file, err := openSource(root, name)
	if err != nil {
		return nil, err
	}
	defer file.close()
	if err := checkSize(name, file.size, limit); err != nil {
		return nil, err
	}
	stored, err := blobs.Put(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("storing %s: %w", name, err)
	}
	if file.kind == symlink {
		if _, err := root.Stat(name); escaped(err) {
			return nil, leadsOut(name)
		}
		if err := checkLinkTarget(name, string(stored.GetInline())); err != nil {
			return nil, err
		}
	}
	return &eventsv1.Content{Blob: stored, Kind: file.kind}, nil
}

// writeContent replaces the file at name with a stored one.
func writeContent(ctx context.Context, blobs *blob.Store, root *os.Root, name string, content *eventsv1.Content) error {
	bytes, err := blobs.Open(ctx, content.GetBlob())
	if err != nil {
		return fmt.Errorf("fetching %s: %w", name, err)
	}
	defer bytes.Close()
	return writeFile(root, name, content.GetKind(), bytes)
}

// writeFile always makes a new file, so it never writes through a link at name.
func writeFile(root *os.Root, name string, kind eventsv1.FileKind, content io.Reader) error {
	create, err := creator(root, name, kind, content)
	if err != nil {
		return err
	}
	switch err = create(); {
	case errors.Is(err, fs.ErrExist):
		err = root.Remove(name)
	case errors.Is(err, fs.ErrNotExist):
		err = root.MkdirAll(path.Dir(name), 0o777)
	default:
		return err
	}
	if err != nil {
		return err
	}
	return create()
}

func creator(root *os.Root, name string, kind eventsv1.FileKind, content io.Reader) (func() error, error) {
	if kind == symlink {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkTarget))
		return func() error { return root.Symlink(string(target), name) }, err
	}
	permissions := fs.FileMode(0o666)
	if kind == executable {
		permissions = 0o777
	}
	return func() error {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}, nil
}
