// Package library is a project's memory: it reads the cases in a Store, finds
// those that bear on a piece of work, and saves each lesson once.
package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/embedding"
	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// Library is safe for concurrent use.
type Library struct {
	store   Store
	holders holders
	indexes indexer

	mu sync.Mutex
	// known is in order of file.
	known []known
	view  *View
	// revision is the store's, when view was last found to be current.
	revision uint64
	// begun counts the listings, and listed is the number of the last that succeeded.
	begun  atomic.Uint64
	listed uint64
}

// known is a file as it was last read.
type known struct {
	Listing
	record *record
}

// record is what one content of one file comes to. Views share it.
type record struct {
	entry  Entry
	sha256 string
	// warning is set instead of the entry's case if the file is unusable.
	warning string
	// guardWarnings lasts as long as the text, so a change to another case compiles nothing. It is nil without guards.
	guardWarnings func() []string

	text embedding.Text
}

// New returns the library of the cases in store.
func New(store Store) *Library {
	return &Library{store: store, indexes: indexer{index: rank.NewIndex(nil)}}
}

// View returns the cases as they are now. It reads only the files that have
// changed, and returns the same View if none has.
func (l *Library) View(ctx context.Context) (*View, error) {
	view, _, err := l.current(ctx)
	return view, err
}

func (l *Library) current(ctx context.Context) (*View, uint64, error) {
	before := l.begun.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	// A listing that began after this call did serves it too.
	if l.listed <= before {
		number := l.begun.Add(1)
		if err := l.list(ctx); err != nil {
			return nil, 0, err
		}
		l.listed = number
	}
	return l.view, l.revision, nil
}

func (l *Library) list(ctx context.Context) error {
	snapshot, err := l.store.List(ctx)
	if err != nil || snapshot.Revision != 0 && snapshot.Revision == l.revision {
		return err
	}
	files, err := l.refresh(ctx, snapshot.Files)
	if err != nil {
		return err
	}
	records := make([]*record, 0, len(files))
	for _, file := range files {
		if file.record != nil {
			records = append(records, file.record)
		}
	}
	l.known, l.revision = files, snapshot.Revision
	if l.view == nil || !slices.Equal(l.view.files, records) {
		l.view = newView(records, &l.indexes)
	}
	return nil
}

// refresh reads the files that have changed. One that has gone has no record.
func (l *Library) refresh(ctx context.Context, listings []Listing) ([]known, error) {
	files := make([]known, len(listings))
	var stale []int
	before := l.known
	for i, listing := range listings {
		for len(before) > 0 && before[0].File != listing.File && before[0].File < listing.File {
			before = before[1:]
		}
		if len(before) > 0 && before[0].File == listing.File {
			files[i], before = before[0], before[1:]
		}
		if listing.Version == "" || listing.Version != files[i].Version {
			stale = append(stale, i)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for batch := range slices.Chunk(stale, max(casesPerWorker, len(stale)/runtime.GOMAXPROCS(0))) {
		group.Go(func() (err error) {
			for _, i := range batch {
				if files[i], err = l.read(ctx, listings[i], files[i].record); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
			return nil
		})
	}
	return files, group.Wait()
}

// read keeps the previous record if the file turns out to be the same.
func (l *Library) read(ctx context.Context, listing Listing, previous *record) (known, error) {
	content, err := l.store.Read(ctx, listing.File)
	if unusable, ok := errors.AsType[*UnusableError](err); ok {
		skipped := skip(listing.File, unusable)
		if previous != nil && previous.warning == skipped.warning {
			skipped = previous
		}
		// With no version it is tried again, since the fault may pass.
		return known{Listing{File: listing.File}, skipped}, nil
	}
	if err != nil {
		return known{}, err
	}
	hash := blob.Hash(content)
	if previous != nil && previous.sha256 == hash {
		return known{listing, previous}, nil
	}
	parsed := parse(listing.File, content)
	parsed.sha256 = hash
	return known{listing, parsed}, nil
}

func parse(file string, content []byte) *record {
	if !isPlainName(file) {
		return skip(file, &UnusableError{"its name is not plain UTF-8 text", "rename it"})
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return skip(file, &UnusableError{"it is " + err.Error(), "save it as UTF-8, or remove it"})
	}
	parsed, err := casefile.Parse([]byte(text))
	if err != nil {
		return skip(file, &UnusableError{err.Error(), `start it with a line like "# Case: what happened", or remove it`})
	}
	for caseType, folder := range folders {
		if path.Dir(file) == folder {
			parsed.Type = caseType
		}
	}
	wording := sync.OnceValue(func() string { return wordingOf(parsed) })
	usable := &record{entry: Entry{File: file, Case: parsed, Text: text, wording: wording}}
	usable.text.Read = usable.meaning
	if len(parsed.Guards) > 0 {
		usable.guardWarnings = sync.OnceValue(usable.findGuardWarnings)
	}
	return usable
}

func skip(file string, why *UnusableError) *record {
	shown := file
	if !isPlainName(file) {
		shown = fmt.Sprintf("%q", file)
	}
	return &record{entry: Entry{File: file}, warning: fmt.Sprintf("skipped the case %s: %v", shown, why)}
}

func isPlainName(file string) bool {
	return utf8.ValidString(file) && !strings.ContainsFunc(file, unicode.IsControl)
}
