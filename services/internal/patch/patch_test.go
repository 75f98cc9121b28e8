package patch_test

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const (
	regular    = eventsv1.FileKind_FILE_KIND_REGULAR
	executable = eventsv1.FileKind_FILE_KIND_EXECUTABLE
	symlink    = eventsv1.FileKind_FILE_KIND_SYMLINK
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may give another.
	m.Run()
}

func content(kind eventsv1.FileKind, text string) *eventsv1.Content {
	return &eventsv1.Content{Kind: kind, Blob: &eventsv1.Blob{Sha256: blob.Hash([]byte(text)), Size: int64(len(text)), Inline: []byte(text)}}
}

func drawChanges(t *rapid.T) (files []*eventsv1.FileChange) {
	names := rapid.SampledFrom([]string{
		"a.go", "dir/sub/b", "with space", "trailing ", "日本語/名 前.md", `q"uo\te`, "tab\tand\nnewline", "-dash", "a b/a b", "dev/null",
	})
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "crlf\r\n", "-- a\n", "++ b\n", "@@\n", "\\ x\n", "語\n", "\xff\n", " \n", "open"})
	for _, name := range rapid.SliceOfNDistinct(names, 1, 5, rapid.ID).Draw(t, "names") {
		var texts [2]string
		for range rapid.SampledFrom([]int{0, 1, 2, 3, 30, 300}).Draw(t, "lines") {
			text, only := line.Draw(t, "line"), rapid.IntRange(-6, 6).Draw(t, "only")
			for i := range texts {
				if only != 5+i {
					texts[i] += text
				}
			}
		}
		var sides [2]*eventsv1.Content
		for i := range sides {
			switch kind := rapid.SampledFrom([]eventsv1.FileKind{regular, regular, regular, executable, symlink, 0}).Draw(t, "kind"); kind {
			case regular, executable:
				sides[i] = content(kind, texts[i])
			case symlink:
				sides[i] = content(kind, names.Draw(t, "target"))
			default:
			}
		}
		files = append(files, &eventsv1.FileChange{Path: name, Before: sides[0], After: sides[1]})
	}
	return files
}

func readTree(dir string) (map[string]string, error) {
	tree := map[string]string{}
	return tree, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			tree[name], err = os.Readlink(filepath.Join(dir, name))
			return err
		}
		info, _ := entry.Info()
		text, err := os.ReadFile(filepath.Join(dir, name))
		tree[name] = fmt.Sprint(info.Mode()&0o100, string(text))
		return err
	})
}

func TestGitApplyTurnsBeforeIntoAfter(t *testing.T) {
	blobs, newDir := natstest.Blobs(t), t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		files, got, want := drawChanges(t), newDir(), newDir()
		var befores []*eventsv1.FileChange
		for _, file := range files {
			befores = append(befores, &eventsv1.FileChange{Path: file.GetPath(), After: file.GetBefore()})
		}
		must(workspace.Export(t.Context(), blobs, got, befores))
		must(workspace.Export(t.Context(), blobs, want, files))
		var diff bytes.Buffer
		must(patch.Write(t.Context(), &diff, blobs, files))
		if diff.Len() > 0 {
			apply := exec.CommandContext(t.Context(), "git", "apply")
			apply.Dir, apply.Stdin = got, bytes.NewReader(diff.Bytes())
			apply.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(got)}
			if output, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("%s\n%s", output, &diff)
			}
		}
		gotTree, err := readTree(got)
		must(err)
		wantTree, err := readTree(want)
		must(err)
		if !maps.Equal(gotTree, wantTree) {
			t.Fatalf("got %q, want %q from\n%s", gotTree, wantTree, &diff)
		}
	})
}

func TestBinaryAndHugeFilesAreOnlyNamed(t *testing.T) {
	// The store lacks the huge file, so reading it would fail.
	huge := &eventsv1.Content{Kind: regular, Blob: &eventsv1.Blob{Sha256: "ab", Size: 1 << 30}}
	blobs, files := natstest.Blobs(t), []*eventsv1.FileChange{
		{Path: "huge", After: huge},
		{Path: "image", Before: content(regular, "\x00a"), After: content(regular, "\x00b")},
	}
	var diff strings.Builder
	if err := patch.Write(t.Context(), &diff, blobs, files); err != nil || diff.String() != `diff --git a/huge b/huge
new file mode 100644
Binary files /dev/null and b/huge differ
diff --git a/image b/image
Binary files a/image and b/image differ
` {
		t.Errorf("got %v and\n%s", err, &diff)
	}
	if got, err := patch.Excerpt(t.Context(), blobs, files, 1000); got != `[huge: too large to show, from 0 to 1073741824 bytes]
Binary files a/image and b/image differ
` {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestALongFileDoesNotCrowdOutAShortOne(t *testing.T) {
	got, err := patch.Excerpt(t.Context(), natstest.Blobs(t), []*eventsv1.FileChange{
		{Path: "lock", After: content(regular, strings.Repeat("dependency\n", 1000))},
		{Path: "fix.go", Before: content(regular, "a < b\n"), After: content(regular, "a <= b\n")},
		{Path: "run", Before: content(regular, "a"), After: content(executable, "a")},
	}, 500)
	if want := "--- /dev/null\n+++ b/lock\n@@ -0,0 +1,1000 @@\n" + strings.Repeat("+dependency\n", 27) + `[... 973 more lines left out]
--- a/fix.go
+++ b/fix.go
@@ -1 +1 @@
-a < b
+a <= b
[run: old mode 100644, new mode 100755]
`; got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestExcerptKeepsItsBoundAndWholeLines(t *testing.T) {
	blobs := natstest.Blobs(t)
	rapid.Check(t, func(t *rapid.T) {
		files, limit := drawChanges(t), rapid.IntRange(0, 2000).Draw(t, "limit")
		whole, _ := patch.Excerpt(t.Context(), blobs, files, 1<<20)
		got, err := patch.Excerpt(t.Context(), blobs, files, limit)
		if err != nil || len(got) > limit || !utf8.ValidString(got) || limit > 100 && got != whole && !strings.Contains(got, "left out]") {
			t.Fatalf("got %q, %v", got, err)
		}
		wholeLines := slices.Collect(strings.Lines(whole))
		for line := range strings.Lines(got) {
			if !slices.Contains(wholeLines, line) && !strings.HasSuffix(line, "left out]\n") {
				t.Fatalf("%q is no line of the diff", line)
			}
		}
	})
}
