// Package folder keeps cases as files in a project's .loop-memory, where people
// and other processes change them too.
package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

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

	mu      sync.Mutex
	folders []*listing
	// last is what List last returned.
	last library.Snapshot
}

var _ library.Store = (*Store)(nil)

// New touches nothing until the store is used. New cases are staged beside
// lockFile, which should therefore lie in a folder that git ignores.
func New(memoryDir, lockFile string, maxCaseBytes int64) *Store {
	s := &Store{dir: memoryDir, lockFile: lockFile, maxCaseBytes: maxCaseBytes, writer: make(chan struct{}, 1)}
	for _, folder := range casefile.Folders() {
		s.folders = append(s.folders, &listing{folder: folder, dir: s.path(folder), watchFrom: watchFrom})
	}
	return s
}

// MaxCaseBytes implements library.Store.
func (s *Store) MaxCaseBytes() int64 { return s.maxCaseBytes }

// List implements library.Store. A missing folder has no cases.
func (s *Store) List(ctx context.Context) (library.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return library.Snapshot{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range s.folders {
		if err := folder.refresh(); err != nil {
			return library.Snapshot{}, fmt.Errorf("memory cannot be read: %w; make %s a readable folder", err, folder.dir)
		}
	}
	if s.last.Revision == 0 || slices.ContainsFunc(s.folders, func(folder *listing) bool { return folder.changed }) {
		var files [][]library.Listing
		for _, folder := range s.folders {
			files, folder.changed = append(files, folder.files), false
		}
		s.last = library.Snapshot{Files: slices.Concat(files...), Revision: s.last.Revision + 1}
	}
	if !slices.ContainsFunc(s.folders, func(folder *listing) bool { return folder.watch != nil }) {
		return library.Snapshot{Files: s.last.Files}, nil
	}
	return s.last, nil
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
