// Package folder keeps cases as files in a project's .loop-memory, where people
// and other processes change them too.
package folder

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// Store is a library.Store on the local file system.
type Store struct {
	dir, lockFile string
	maxCaseBytes  int64
	// writer queues this process's writers, so that only one polls the file lock.
	writer chan struct{}
}

var _ library.Store = (*Store)(nil)

// New touches nothing until the store is used. New cases are staged beside
// lockFile, which should therefore lie in a folder that git ignores.
func New(memoryDir, lockFile string, maxCaseBytes int64) *Store {
	return &Store{dir: memoryDir, lockFile: lockFile, maxCaseBytes: maxCaseBytes, writer: make(chan struct{}, 1)}
}

// MaxCaseBytes implements library.Store.
func (s *Store) MaxCaseBytes() int64 { return s.maxCaseBytes }

// List implements library.Store. A missing folder has no cases.
func (s *Store) List(ctx context.Context) (library.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return library.Snapshot{}, err
	}
	var listings []library.Listing
	for _, folder := range casefile.Folders() {
		found, err := s.list(folder)
		if err != nil {
			return library.Snapshot{}, fmt.Errorf("memory cannot be read: %w; make %s a readable folder", err, s.path(folder))
		}
		listings = append(listings, found...)
	}
	return library.Snapshot{Files: listings}, nil
}

func (s *Store) list(folder string) ([]library.Listing, error) {
	dir := s.path(folder)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && !isBrokenLink(dir) && !isBrokenLink(s.dir) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	now := time.Now()
	listings := make([]library.Listing, 0, len(entries))
	for _, entry := range entries {
		if !casefile.IsCaseName(entry.Name()) {
			continue
		}
		listing := library.Listing{File: folder + "/" + entry.Name()}
		var stat unix.Stat_t
		if err := unix.Stat(dir+"/"+entry.Name(), &stat); err == nil {
			listing.Version = version(&stat, now)
		} else if errors.Is(err, fs.ErrPermission) && entry.Type().IsRegular() {
			return nil, err
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

// version is empty while another edit could still get the same time stamp.
func version(stat *unix.Stat_t, now time.Time) string {
	changed := time.Unix(stat.Ctim.Unix())
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if now.Sub(changed).Abs() < tick {
		return ""
	}
	stamp := make([]byte, 0, 32)
	for _, part := range []uint64{stat.Ino, uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano())} {
		stamp = binary.BigEndian.AppendUint64(stamp, part)
	}
	return string(stamp)
}

// Read implements library.Store.
func (s *Store) Read(ctx context.Context, file string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	content, err := s.read(s.path(file))
	failure, fromSystem := errors.AsType[*fs.PathError](err)
	switch {
	case !fromSystem, errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE), errors.Is(err, unix.ENOMEM):
		return content, err
	case !errors.Is(err, fs.ErrNotExist):
		return nil, &library.UnusableError{Cause: "it cannot be read: " + failure.Err.Error(), Remedy: "make it readable, or remove it"}
	case isBrokenLink(s.path(file)):
		return nil, &library.UnusableError{Cause: "it is a link to nothing", Remedy: "mend the link, or remove it"}
	}
	return nil, err
}

func (s *Store) read(path string) ([]byte, error) {
	// Opening a named pipe would otherwise wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &library.UnusableError{Cause: "it is not a regular file", Remedy: "rename it, or remove it"}
	case info.Size() > s.maxCaseBytes:
		return nil, library.TooLarge(s.maxCaseBytes)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, s.maxCaseBytes))
	return content.Bytes(), err
}

func (s *Store) path(file string) string {
	return filepath.Join(s.dir, filepath.FromSlash(file))
}

func isBrokenLink(path string) bool {
	_, notLink := os.Readlink(path)
	_, err := os.Stat(path)
	return notLink == nil && err != nil
}
