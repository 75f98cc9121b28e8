package workspace_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// files maps paths to text. "x:" starts an executable's, and "->" a link's.
type files map[string]string

// absent stands for the missing side of a change.
const absent = "(absent)"

type fixture struct {
	testing.TB
	blobs                *blob.Store
	project, state, root string
	pool                 *workspace.Pool
	setups               int
}

// newFixture makes a project by running script in an empty folder.
func newFixture(tb testing.TB, script string) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, blobs: natstest.Blobs(tb), project: tb.TempDir(), root: tb.TempDir()}
	f.state, f.pool = filepath.Join(f.project, ".agentloop"), workspace.NewPool(f.root, f.project)
	f.sh(f.project, script)
	return f
}

func shell(ctx context.Context, dir, script string) *exec.Cmd {
	command := exec.CommandContext(ctx, "sh", "-ec", `git() { command git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always "$@"; }`+"\n"+script)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return command
}

func (f *fixture) sh(dir, script string) string {
	f.Helper()
	output, err := shell(f.Context(), dir, script).CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) snapshot() *eventsv1.Snapshot {
	f.Helper()
	snapshot, err := workspace.Snapshot(f.Context(), f.blobs, f.project, f.state, 0)
	f.must(err)
	return snapshot
}

func (f *fixture) open(spec workspace.Spec) *workspace.Workspace {
	f.Helper()
	spec.Setup = func(_ context.Context, space *workspace.Workspace) error {
		f.setups++
		f.sh(space.Dir(), spec.Environment.GetSetup())
		return nil
	}
	w, err := f.pool.Open(f.Context(), f.blobs, spec)
	f.must(err)
	f.Cleanup(func() { f.must(w.Close()) })
	return w
}

// task checks what a workspace starts with, runs script, and returns its changes.
func (f *fixture) task(spec workspace.Spec, want files, script string, declared ...string) []*eventsv1.FileChange {
	f.Helper()
	w := f.open(spec)
	if want != nil {
		f.holds(w.Dir(), want)
	}
	f.sh(w.Dir(), script)
	changes, err := w.Changes(f.Context(), declared)
	f.must(errors.Join(err, w.Close()))
	return changes
}

// holds also counts an empty folder, as "path/".
func (f *fixture) holds(dir string, want files) {
	f.Helper()
	got := files{}
	f.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == ".agentloop" {
			return err
		}
		full := filepath.Join(dir, name)
		info, err := entry.Info()
		switch {
		case err != nil:
		case entry.IsDir():
			if entries, _ := os.ReadDir(full); len(entries) == 0 {
				got[name+"/"] = ""
			}
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(full)
			got[name] = "->" + target
		default:
			text, _ := os.ReadFile(full)
			if got[name] = string(text); info.Mode()&0o100 != 0 {
				got[name] = "x:" + got[name]
			}
		}
		return err
	}))
	if !maps.Equal(got, want) {
		f.Errorf("the folder holds\n%q, want\n%q", got, want)
	}
}

func (f *fixture) content(text string) *eventsv1.Content {
	if text == absent {
		return nil
	}
	kind := eventsv1.FileKind_FILE_KIND_REGULAR
	if rest, ok := strings.CutPrefix(text, "x:"); ok {
		text, kind = rest, eventsv1.FileKind_FILE_KIND_EXECUTABLE
	} else if rest, ok := strings.CutPrefix(text, "->"); ok {
		text, kind = rest, eventsv1.FileKind_FILE_KIND_SYMLINK
	}
	stored, err := f.blobs.PutBytes(f.Context(), []byte(text))
	f.must(err)
	return &eventsv1.Content{Blob: stored, Kind: kind}
}

func (f *fixture) text(content *eventsv1.Content) string {
	if content == nil {
		return absent
	}
	text, err := f.blobs.Bytes(f.Context(), content.GetBlob())
	f.must(err)
	prefixes := map[eventsv1.FileKind]string{eventsv1.FileKind_FILE_KIND_EXECUTABLE: "x:", eventsv1.FileKind_FILE_KIND_SYMLINK: "->"}
	return prefixes[content.GetKind()] + string(text)
}

// edit is a path, its text before, and its text after.
type edit [3]string

func (f *fixture) changes(edits ...edit) (changes []*eventsv1.FileChange) {
	for _, e := range edits {
		changes = append(changes, &eventsv1.FileChange{Path: e[0], Before: f.content(e[1]), After: f.content(e[2])})
	}
	return changes
}

func (f *fixture) changed(changes []*eventsv1.FileChange, want ...edit) {
	f.Helper()
	var got []edit
	for _, change := range changes {
		got = append(got, edit{change.GetPath(), f.text(change.GetBefore()), f.text(change.GetAfter())})
	}
	if !slices.Equal(got, want) {
		f.Errorf("the changes are\n%q, want\n%q", got, want)
	}
}

func (f *fixture) refused(err error, path string) {
	f.Helper()
	if refusal, ok := errors.AsType[*workspace.Refusal](err); !ok || refusal.Path != path {
		f.Errorf("got %v, want a refusal of %q", err, path)
	}
}
