package workspace_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const applyProject = `mkdir -p dir/empty gone/deep; for n in edited file link tool dir/a gone/deep/a; do printf old >$n; done; chmod 600 edited; chmod 640 tool`

var (
	unapplied = files{"edited": "old", "file": "old", "link": "old", "tool": "old", "dir/a": "old", "dir/empty/": "", "gone/deep/a": "old"}
	everyKind = []edit{
		{"dir", absent, "new"},
		{"dir/a", "old", absent},
		{"edited", "old", "new"},
		{"file", "old", absent},
		{"file/deep/a", absent, "new"},
		{"gone/deep/a", "old", absent},
		{"link", "old", "->edited"},
		{"tool", "old", "x:old"},
	}
	applied = files{"dir": "new", "edited": "new", "file/deep/a": "new", "link": "->edited", "tool": "x:old"}
)

func TestApplyTwice(t *testing.T) {
	t.Parallel()
	f := newFixture(t, applyProject)
	for _, want := range []int{len(everyKind), 0} {
		written, err := workspace.Apply(t.Context(), f.blobs, f.project, f.changes(everyKind...))
		if err != nil || len(written) != want {
			t.Errorf("wrote %q, %v", written, err)
		}
		f.holds(f.project, applied)
	}
	for name, want := range map[string]os.FileMode{"edited": 0o600, "tool": 0o750} {
		if info, err := os.Stat(f.project + "/" + name); err != nil || info.Mode() != want {
			t.Errorf("%s: got %v, %v", name, info, err)
		}
	}
}

func TestApplyKeepsNewerEdits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir dir real; ln -s real via; printf old >fine; for n in edited added deleted dir/a; do printf mine >$n; done`)
	_, err := workspace.Apply(t.Context(), f.blobs, f.project, f.changes(
		edit{"fine", "old", "new"}, edit{"edited", "old", "new"}, edit{"added", absent, "new"}, edit{"deleted", "old", absent},
		edit{"removed", "old", "new"}, edit{"dir", absent, "new"}, edit{"via/a", absent, "new"}))
	outdated, ok := errors.AsType[*workspace.Outdated](err)
	if !ok || !slices.Equal(outdated.Paths, []string{"added", "deleted", "dir", "edited", "removed", "via/a"}) {
		t.Errorf("got %v", err)
	}
	f.holds(f.project, files{"fine": "old", "edited": "mine", "added": "mine", "deleted": "mine", "dir/a": "mine", "real/": "", "via": "->real"})
}

func TestAFailedApplyChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, applyProject)
	lost := &eventsv1.FileChange{Path: "z", After: f.content("")}
	lost.After.Blob = &eventsv1.Blob{Sha256: strings.Repeat("0", 64), Size: 9999}
	for _, last := range append(f.changes(
		edit{"z/" + strings.Repeat("long", 100), absent, ""}, // Fails only once the rest is in place.
		edit{"z", absent, "->../out"},
		edit{"link/a", absent, ""},
		edit{"../out", absent, ""},
		edit{".git/config", absent, ""},
		edit{".agentloop/a", absent, ""},
		edit{"Etapas.json", absent, ""},
	), lost) {
		if _, err := workspace.Apply(t.Context(), f.blobs, f.project, append(f.changes(everyKind...), last)); err == nil {
			t.Errorf("%s was applied", last.GetPath())
		}
		f.holds(f.project, unapplied)
	}
}

func TestExport(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	for range 2 {
		f.must(workspace.Export(t.Context(), f.blobs, f.project+"/out", f.changes(everyKind...)))
		f.holds(f.project+"/out", applied)
	}
}

func TestExportFollowsNoLinkAndLeavesNoneThatLeadsOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir -p out/.git; touch out/.git/config; ln -s .git out/inner; ln -s .. out/outer`)
	for _, e := range []edit{
		{"inner/config", absent, "x"},
		{"outer/file", absent, "x"},
		{"../file", absent, "x"},
		{"link", absent, "->/etc"},
		{"link", absent, "->outer/../file"},
	} {
		f.refused(workspace.Export(t.Context(), f.blobs, f.project+"/out", f.changes(e)), e[0])
	}
	f.holds(f.project, files{"out/.git/config": "", "out/inner": "->.git", "out/outer": "->.."})
}
