package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// stamp tells whether a file was touched, without reading it. No program can
// set Changed back. The zero stamp is a missing file.
type stamp struct {
	Mode                    uint32
	Inode                   uint64
	Size, Modified, Changed int64
}

func (s stamp) exists() bool  { return s.Mode != 0 }
func (s stamp) isDir() bool   { return s.Mode&unix.S_IFMT == unix.S_IFDIR }
func (s stamp) isLink() bool  { return s.Mode&unix.S_IFMT == unix.S_IFLNK }
func (s stamp) isPlain() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

func (s stamp) permissions() fs.FileMode { return fs.FileMode(s.Mode & 0o777) }

func stampAt(dirFD int, name string) (stamp, error) {
	var info unix.Stat_t
	if err := unix.Fstatat(dirFD, name, &info, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	s := stamp{Mode: uint32(info.Mode)}
	if !s.isDir() {
		s.Inode, s.Size, s.Modified = info.Ino, info.Size, info.Mtim.Nano()
		// pnpm and uv link files from one store, and every new link moves the
		// ctime of them all: slots would undo each other's setup for ever.
		if info.Nlink == 1 {
			s.Changed = info.Ctim.Nano()
		}
	}
	return s, nil
}

func stampOf(name string) (stamp, error) { return stampAt(unix.AT_FDCWD, name) }

// walk visits everything below top, parents first, and follows no link. It
// enters a folder if visit returns true.
func walk(ctx context.Context, top string, visit func(name string, found stamp) (enter bool)) error {
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		if err := ctx.Err(); err != nil {
			return err
		}
		prefix := queue[0]
		dir, err := os.Open(filepath.Join(top, prefix))
		if err != nil {
			return err
		}
		names, err := dir.Readdirnames(-1)
		for i := 0; i < len(names) && err == nil; i++ {
			var found stamp
			switch found, err = stampAt(int(dir.Fd()), names[i]); {
			case errors.Is(err, fs.ErrNotExist):
				err = nil
			case err == nil && visit(prefix+names[i], found) && found.isDir():
				queue = append(queue, prefix+names[i]+"/")
			}
		}
		if err := errors.Join(err, dir.Close()); err != nil {
			return err
		}
	}
	return nil
}

// unseal gives a folder's owner full access to it.
func unseal(dir string, found stamp) stamp {
	if found.isDir() && found.Mode&0o700 != 0o700 && unix.Chmod(dir, found.Mode&0o7777|0o700) == nil {
		found.Mode |= 0o700
	}
	return found
}

// RemoveAll also removes folders that a task made unwritable.
func RemoveAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	if found, _ := stampOf(name); unseal(name, found).isDir() {
		_ = walk(context.Background(), name, func(below string, found stamp) bool {
			unseal(filepath.Join(name, below), found)
			return true
		})
	}
	return os.RemoveAll(name)
}

// awaitTick returns once the file system's clock has moved on, so that an edit
// from now on cannot leave a stamp as it is.
func awaitTick(probe string) error {
	var first stamp
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); {
		if err := os.WriteFile(probe, nil, 0o600); err != nil {
			return err
		}
		now, err := stampOf(probe)
		switch {
		case err != nil:
			return err
		case !first.exists():
			first = now
		case now.Changed != first.Changed:
			return nil
		default:
			time.Sleep(time.Millisecond)
		}
	}
	return nil
}
