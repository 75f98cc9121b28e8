package library

import (
	"context"
	"errors"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// The folders of the two types of case.
const (
	NegativeFolder = "negative-cases"
	PositiveFolder = "positive-cases"
)

var folders = map[eventsv1.CaseType]string{
	eventsv1.CaseType_CASE_TYPE_NEGATIVE: NegativeFolder,
	eventsv1.CaseType_CASE_TYPE_POSITIVE: PositiveFolder,
}

// Store holds case files, named like "negative-cases/CASE-001-x.md". People
// and other processes may change them at any time.
type Store interface {
	// List returns every case file, sorted by name. It fails rather than leave one out.
	List(ctx context.Context) ([]Listing, error)
	// Read returns fs.ErrNotExist for a file that has gone, and an
	// *UnusableError if the fault is this file's alone.
	Read(ctx context.Context, file string) ([]byte, error)
	// Lock keeps out every other writer, in any process, until unlock is called.
	Lock(ctx context.Context) (unlock func(), err error)
	// Create adds a file, whole and durably, or returns ErrTaken. It needs the lock.
	Create(ctx context.Context, file string, content []byte) error
	// Replace rewrites a file, whole and durably, or returns ErrChanged if its
	// hash is no longer sha256. It needs the lock.
	Replace(ctx context.Context, file string, content []byte, sha256 string) error
	// MaxCaseBytes is the size of the largest file that Read returns.
	MaxCaseBytes() int64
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
)

// UnusableError says why one file cannot serve as a case.
type UnusableError struct {
	Cause, Remedy string
}

func (e *UnusableError) Error() string { return e.Cause + "; " + e.Remedy }
