package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// settled waits until every file has a version.
func settled(t *testing.T, s *Store) library.Snapshot {
	t.Helper()
	for ; ; time.Sleep(5 * time.Millisecond) {
		snapshot, err := s.List(t.Context())
		must(t, err)
		if !slices.ContainsFunc(snapshot.Files, func(file library.Listing) bool { return file.Version == "" }) {
			return snapshot
		}
	}
}

func TestAWatchedFolderShowsEveryEditAtOnce(t *testing.T) {
	root := t.TempDir()
	s := New(filepath.Join(root, "memory"), filepath.Join(root, "lock"), 100)
	s.folders[0].watchFrom = 5
	in := func(name string) string { return s.path(casefile.NegativeFolder + "/" + name) }
	write := func(path string) { must(t, os.WriteFile(path, []byte(time.Now().String()), 0o644)) }
	fill := func(files int) {
		must(t, os.MkdirAll(in(""), 0o755))
		for i := range files {
			write(in(fmt.Sprintf("%d.md", i)))
		}
	}
	fill(8)
	soft, hard := filepath.Join(root, "soft"), filepath.Join(root, "hard")
	write(soft)
	write(hard)
	for _, edit := range []struct {
		name string
		make func()
	}{
		{"an edit", func() { write(in("1.md")) }},
		{"another at once", func() { write(in("1.md")) }},
		{"a new file", func() { write(in("10.md")) }},
		{"a removal", func() { must(t, os.Remove(in("2.md"))) }},
		{"a rename", func() { must(t, os.Rename(in("3.md"), in("z.md"))) }},
		{"an editor's save", func() { write(in("tmp")); must(t, os.Rename(in("tmp"), in("4.md"))) }},
		{"a change of mode", func() { must(t, os.Chmod(in("5.md"), 0o600)) }},
		{"links", func() { must(t, os.Symlink(soft, in("soft.md"))); must(t, os.Link(hard, in("hard.md"))) }},
		{"an edit behind a link", func() { write(soft) }},
		{"an edit behind a hard link", func() { write(hard) }},
		{"a flood of edits", func() { fill(50) }},
		{"a memory moved away", func() { must(t, os.Rename(s.dir, s.dir+".old")); fill(6) }},
		{"a folder made again", func() { must(t, os.RemoveAll(in(""))); fill(7) }},
	} {
		before := settled(t, s)
		kept := slices.Clone(before.Files)
		if s.folders[0].watch == nil {
			t.Skipf("the file system of %s cannot be watched", root)
		}
		if again := settled(t, s); again.Revision != before.Revision {
			t.Errorf("before %s, the revision moved by itself", edit.name)
		}
		edit.make()
		after, err := s.List(t.Context())
		must(t, err)
		if after.Revision == before.Revision || slices.Equal(after.Files, kept) || !slices.Equal(before.Files, kept) {
			t.Errorf("%s was missed, or changed an earlier snapshot", edit.name)
		}
		sameName := func(a, b library.Listing) bool { return a.File == b.File }
		if got, want := after.Files, settled(t, New(s.dir, s.lockFile, 100)).Files; !slices.EqualFunc(got, want, sameName) {
			t.Errorf("after %s, got %q, want %q", edit.name, got, want)
		}
	}
}
