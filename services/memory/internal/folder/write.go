package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const (
	lockPoll = 5 * time.Millisecond
	// stagedName is fixed, so the next write clears away what a crash left.
	stagedName = ".case.tmp"
)

// Lock implements library.Store.
func (s *Store) Lock(ctx context.Context) (func(), error) {
	select {
	case s.writer <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := flock.New(s.lockFile)
	err := os.MkdirAll(filepath.Dir(s.lockFile), 0o755)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		<-s.writer
		return nil, fmt.Errorf("locking memory: %w", err)
	}
	return func() {
		_ = lock.Close() // The lock goes with the process at the latest.
		<-s.writer
	}, nil
}

// Create implements library.Store.
func (s *Store) Create(ctx context.Context, _ uint64, file string, content []byte) error {
	return s.write(ctx, file, content, func(staged, target string) error {
		// Unlike a rename, a link never replaces its target.
		err := os.Link(staged, target)
		if errors.Is(err, fs.ErrExist) {
			return library.ErrTaken
		}
		if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, unix.EPERM) {
			return err
		}
		// The file system has no hard links.
		if _, err := os.Lstat(target); err == nil {
			return library.ErrTaken
		}
		return os.Rename(staged, target)
	})
}

// Replace implements library.Store.
func (s *Store) Replace(ctx context.Context, file string, content []byte, sha256 string) error {
	return s.write(ctx, file, content, func(staged, target string) error {
		// Editors take no lock, so look at the last moment.
		current, err := s.read(target)
		if err != nil || blob.Hash(current) != sha256 {
			return library.ErrChanged
		}
		return os.Rename(staged, target)
	})
}

// write stages content beside the lock, out of git's sight, or beside the
// target if that is on another file system.
func (s *Store) write(ctx context.Context, file string, content []byte, publish func(staged, target string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	target := s.path(file)
	folder := filepath.Dir(target)
	stageIn := func(dir string) error {
		staged := filepath.Join(dir, stagedName)
		defer os.Remove(staged)
		if err := writeSynced(staged, content); err != nil {
			return err
		}
		return publish(staged, target)
	}
	err := makeFolder(folder)
	if err == nil {
		err = stageIn(filepath.Dir(s.lockFile))
	}
	if errors.Is(err, unix.EXDEV) {
		err = stageIn(folder)
	}
	if err == nil {
		err = syncFolder(folder)
	}
	if err != nil {
		return fmt.Errorf("saving the case %s: %w", file, err)
	}
	return nil
}

func writeSynced(path string, content []byte) error {
	// A leftover may be linked to a case, which writing into it would damage.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// makeFolder is a durable os.MkdirAll.
func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(dir))
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some network and shared file systems cannot sync a folder.
	if err := folder.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, unix.EINVAL) {
		return err
	}
	return nil
}
