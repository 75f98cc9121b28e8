package bucket_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/memory/internal/bucket"
	"github.com/agentloop-dev/agentloop/services/memory/internal/folder"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const (
	maxCaseBytes = 1 << 20
	file         = "negative-cases/CASE-001-x.md"
)

// opener returns the same cases each time, as one more process sees them.
type opener func() library.Store

func open(js jetstream.JetStream, namespace string, replicas int) *bucket.Store {
	return bucket.New(bucket.Config{
		JetStream: js, Replicas: replicas, Namespace: namespace, Blobs: blob.NewBuckets(js, replicas).Store(namespace), MaxCaseBytes: maxCaseBytes,
	})
}

// TestEveryStore holds the folder and the bucket to the contract of library.Store.
func TestEveryStore(t *testing.T) {
	single, nodes := natstest.JetStream(t), natstest.Cluster(t, 3)
	for rule, check := range map[string]func(*testing.T, opener){
		"starts-empty":                        startsEmpty,
		"keeps-any-name-and-size":             keepsAnyNameAndSize,
		"create-never-replaces":               createNeverReplaces,
		"replace-needs-the-current-hash":      replaceNeedsTheCurrentHash,
		"a-write-shows-everywhere-at-once":    aWriteShowsEverywhereAtOnce,
		"the-lock-queues-writers":             theLockQueuesWriters,
		"one-lesson-leaves-one-case":          oneLessonLeavesOneCase,
		"different-lessons-are-numbered-anew": differentLessonsAreNumberedAnew,
	} {
		t.Run(rule+"/folder", func(t *testing.T) {
			dir := t.TempDir()
			check(t, func() library.Store {
				return folder.New(filepath.Join(dir, "memory"), filepath.Join(dir, "state/lock"), maxCaseBytes)
			})
		})
		t.Run(rule+"/bucket", func(t *testing.T) {
			check(t, func() library.Store { return open(single, rule, 1) })
		})
		t.Run(rule+"/three-nodes", func(t *testing.T) {
			opened := 0
			check(t, func() library.Store {
				opened++
				return open(nodes[opened%len(nodes)], rule, len(nodes))
			})
		})
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func list(t *testing.T, s library.Store) library.Snapshot {
	t.Helper()
	snapshot, err := s.List(t.Context())
	must(t, err)
	return snapshot
}

func names(t *testing.T, s library.Store) []string {
	t.Helper()
	var files []string
	for _, listing := range list(t, s).Files {
		files = append(files, listing.File)
	}
	return files
}

func create(t *testing.T, s library.Store, file, content string) error {
	t.Helper()
	unlock, err := s.Lock(t.Context())
	must(t, err)
	defer unlock()
	return s.Create(t.Context(), list(t, s).Revision, file, []byte(content))
}

func replace(t *testing.T, s library.Store, file, before, after string) error {
	t.Helper()
	unlock, err := s.Lock(t.Context())
	must(t, err)
	defer unlock()
	return s.Replace(t.Context(), file, []byte(after), blob.Hash([]byte(before)))
}

func wantContent(t *testing.T, s library.Store, file, want string) {
	t.Helper()
	listed := slices.Contains(names(t, s), file)
	if got, err := s.Read(t.Context(), file); !listed || err != nil || !bytes.Equal(got, []byte(want)) {
		t.Errorf("%s (listed: %t) holds %.40q, %v; want %.40q", file, listed, got, err, want)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}

func startsEmpty(t *testing.T, open opener) {
	t.Helper()
	s := open()
	if files := names(t, s); len(files) != 0 {
		t.Errorf("got %q", files)
	}
	_, err := s.Read(t.Context(), file)
	wantError(t, err, fs.ErrNotExist)
}

func keepsAnyNameAndSize(t *testing.T, open opener) {
	t.Helper()
	contents := map[string]string{
		"positive-cases/丸め 誤差.md":      "# 丸め\n",
		"positive-cases/ a.*.>%20:.MD": "\ufeff# Odd\r\n",
		"negative-cases/full.md":       strings.Repeat("x", maxCaseBytes),
		"negative-cases/over.md":       strings.Repeat("y", maxCaseBytes+1),
	}
	writer, reader := open(), open()
	for file, content := range contents {
		must(t, create(t, writer, file, content))
		names(t, reader)
	}
	if got := names(t, reader); len(got) != len(contents) || !slices.IsSorted(got) {
		t.Errorf("got %q", got)
	}
	for file, content := range contents {
		if len(content) <= maxCaseBytes {
			wantContent(t, reader, file, content)
		} else if _, err := reader.Read(t.Context(), file); !errors.As(err, new(*library.UnusableError)) {
			t.Errorf("%s gave %v", file, err)
		}
	}
}

func createNeverReplaces(t *testing.T, open opener) {
	t.Helper()
	must(t, create(t, open(), file, "first"))
	wantError(t, create(t, open(), file, "second"), library.ErrTaken)
	wantContent(t, open(), file, "first")
}

func replaceNeedsTheCurrentHash(t *testing.T, open opener) {
	t.Helper()
	one, other := open(), open()
	wantError(t, replace(t, one, file, "first", "second"), library.ErrChanged)
	must(t, create(t, one, file, "first"))
	before := list(t, one)
	must(t, replace(t, other, file, "first", "second"))
	wantError(t, replace(t, one, file, "first", "third"), library.ErrChanged)
	wantContent(t, one, file, "second")
	after := list(t, one)
	if after.Revision != 0 && after.Revision == before.Revision || after.Files[0].Version != "" && after.Files[0] == before.Files[0] {
		t.Errorf("nothing shows the change from %v to %v", before, after)
	}
}

func aWriteShowsEverywhereAtOnce(t *testing.T, open opener) {
	t.Helper()
	stores := []library.Store{open(), open(), open()}
	for i := range 30 {
		file := fmt.Sprintf("negative-cases/%d.md", i)
		must(t, create(t, stores[i%3], file, file))
		wantContent(t, stores[(i+1+i%2)%3], file, file)
	}
	if first, second := list(t, stores[0]), list(t, stores[0]); first.Revision != second.Revision {
		t.Errorf("with no write the revision went from %d to %d", first.Revision, second.Revision)
	}
}

func theLockQueuesWriters(t *testing.T, open opener) {
	t.Helper()
	s := open()
	unlock, err := s.Lock(t.Context())
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = s.Lock(ctx)
	wantError(t, err, context.DeadlineExceeded)
	unlock()
	must(t, create(t, s, file, "first"))
}

func lesson(loopID, title string) *servicev1.SaveRequest {
	return &servicev1.SaveRequest{LoopId: loopID, Lesson: &eventsv1.Lesson{Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: title}}
}

// saveAtOnce has 24 loops save through six processes, and counts those that wrote a case.
func saveAtOnce(t *testing.T, open opener, title func(loop int) string) (written int) {
	t.Helper()
	var libraries []*library.Library
	for range 6 {
		libraries = append(libraries, library.New(open()))
	}
	answers := make([]*eventsv1.SavedCase, 24)
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() {
			var err error
			if answers[i], err = libraries[i%len(libraries)].Save(t.Context(), lesson(fmt.Sprint(i), title(i)), time.Now()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, answer := range answers {
		if !answer.GetReinforced() {
			written++
		}
	}
	return written
}

func oneLessonLeavesOneCase(t *testing.T, open opener) {
	t.Helper()
	written := saveAtOnce(t, open, func(int) string { return "Lost a cent" })
	if files := names(t, open()); written != 1 || len(files) != 1 {
		t.Errorf("%d loops wrote %q", written, files)
	}
}

func differentLessonsAreNumberedAnew(t *testing.T, open opener) {
	t.Helper()
	written := saveAtOnce(t, open, func(loop int) string { return fmt.Sprint("Lesson ", loop) })
	files := names(t, open())
	if written != 24 || len(files) != 24 {
		t.Errorf("%d loops wrote %q", written, files)
	}
	for i, file := range files {
		if !strings.HasPrefix(file, fmt.Sprintf("negative-cases/CASE-%03d-", i+1)) {
			t.Errorf("case %d is %s", i+1, file)
		}
	}
}
