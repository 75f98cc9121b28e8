package library

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

var folders = map[eventsv1.CaseType]string{
	eventsv1.CaseType_CASE_TYPE_NEGATIVE: casefile.NegativeFolder,
	eventsv1.CaseType_CASE_TYPE_POSITIVE: casefile.PositiveFolder,
}

// Store holds case files, named like "negative-cases/CASE-001-x.md". People
// and other processes may change them at any time.
type Store interface {
	// List shows every write that has returned, whichever process made it. It
	// fails rather than leave a file out.
	List(ctx context.Context) (Snapshot, error)
	// Read returns a file as it was when last listed, or later. It returns
	// fs.ErrNotExist for one that has gone, and an *UnusableError if the fault
	// is this file's alone.
	Read(ctx context.Context, file string) ([]byte, error)
	// Lock keeps out other writers until unlock is called. A store that has
	// revisions need only keep out this process's, and refuses stale writes instead.
	Lock(ctx context.Context) (unlock func(), err error)
	// Create adds a file, whole and durably, or returns ErrTaken. It needs the
	// lock, and returns ErrStale unless the store is still at that revision.
	Create(ctx context.Context, revision uint64, file string, content []byte) error
	// Replace rewrites a file, whole and durably, or returns ErrChanged if its
	// hash is no longer sha256. It needs the lock.
	Replace(ctx context.Context, file string, content []byte, sha256 string) error
	// MaxCaseBytes is the size of the largest file that Read returns.
	MaxCaseBytes() int64
}

// Snapshot is a Store's files at one moment.
type Snapshot struct {
	// Files is sorted by name, and callers must not change it.
	Files []Listing
	// Revision changes whenever any file does. It is zero if the store cannot
	// promise that.
	Revision uint64
}

// Listing is a file in a Store.
type Listing struct {
	File string
	// Version changes whenever the file does. It is empty if the store cannot
	// promise that, and the file is then read again.
	Version string
}

var (
	// ErrTaken says that a file of that name is there already.
	ErrTaken = errors.New("the case's name is taken")
	// ErrChanged says that a file is not what the caller last saw.
	ErrChanged = errors.New("the case has changed")
	// ErrStale says that a write was decided on an old Snapshot.
	ErrStale = errors.New("the cases have changed")
)

// UnusableError says why one file cannot serve as a case.
type UnusableError struct {
	Cause, Remedy string
}

// TooLarge is the fault of a file over a store's limit.
func TooLarge(maxBytes int64) *UnusableError {
	return &UnusableError{
		Cause:  "it is over the limit of " + humanize.IBytes(uint64(maxBytes)) + " for a case file",
		Remedy: "shorten it, or raise limits.case in agentloop.yaml",
	}
}

func (e *UnusableError) Error() string { return e.Cause + "; " + e.Remedy }
