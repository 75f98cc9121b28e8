package folder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

const file = casefile.NegativeFolder + "/CASE-001-x.md"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lockedStore returns a store that holds the lock and one file, "first".
func lockedStore(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	s := New(filepath.Join(dir, "memory"), filepath.Join(dir, "state/lock"), 100)
	unlock, err := s.Lock(t.Context())
	must(t, err)
	t.Cleanup(unlock)
	must(t, s.Create(t.Context(), 0, file, []byte("first")))
	return s
}

func wantOnly(t *testing.T, s *Store, want string) {
	t.Helper()
	got, err := s.Read(t.Context(), file)
	must(t, err)
	entries, err := os.ReadDir(s.path(casefile.NegativeFolder))
	if err != nil || len(entries) != 1 || string(got) != want {
		t.Errorf("the file holds %q among %v, %v; want %q alone", got, entries, err, want)
	}
}

func TestWhatACrashLeftStagedDamagesNoCase(t *testing.T) {
	s := lockedStore(t)
	must(t, os.Link(s.path(file), filepath.Join(filepath.Dir(s.lockFile), stagedName)))
	must(t, s.Create(t.Context(), 0, casefile.PositiveFolder+"/other.md", []byte("other")))
	wantOnly(t, s, "first")
}

func TestLockKeepsOutOtherWriters(t *testing.T) {
	s := lockedStore(t)
	for _, rival := range []*Store{s, New(s.dir, s.lockFile, 100)} {
		ctx, cancel := context.WithTimeout(t.Context(), 4*lockPoll)
		if _, err := rival.Lock(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestAVersionIsGivenOnlyOnceTheClockHasMovedOn(t *testing.T) {
	written := time.Unix(1_800_000_000, 123)
	stat := unix.Stat_t{Ctim: unix.NsecToTimespec(written.UnixNano())}
	edited := unix.Stat_t{Ctim: unix.NsecToTimespec(written.UnixNano() + 1)}
	later := written.Add(time.Second)
	if version(&stat, written) != "" || version(&stat, later) == "" || version(&stat, later) == version(&edited, later) {
		t.Errorf("got %q, then %q, and %q after an edit", version(&stat, written), version(&stat, later), version(&edited, later))
	}
}
