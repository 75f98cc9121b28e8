package workspace_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const (
	base   = "1\n2\n3\n4\n5\n"
	top    = "one\n2\n3\n4\n5\n"
	bottom = "1\n2\n3\n4\nfive\n"
	both   = "one\n2\n3\n4\nfive\n"
)

// layers makes a stage of each edit, named by its index.
func (f *fixture) layers(edits []edit) (layers []workspace.Layer) {
	for i, e := range edits {
		layers = append(layers, workspace.Layer{Stage: fmt.Sprint(i), Files: f.changes(e)})
	}
	return layers
}

func TestMerge(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	for _, c := range []struct{ layers, tree, merged []edit }{
		{layers: []edit{{"a", base, top}, {"a", top, both}}, tree: []edit{{"a", base, both}}},
		{layers: []edit{{"a", base, top}, {"a", base, top}}, tree: []edit{{"a", base, top}}},
		{layers: []edit{{"a", absent, top}, {"a", top, absent}}},
		{layers: []edit{{"a", base, absent}, {"a/b", absent, top}}, tree: []edit{{"a", base, absent}, {"a/b", absent, top}}},
		{layers: []edit{{"a", base, top}, {"a", base, bottom}}, tree: []edit{{"a", base, both}}, merged: []edit{{"a", base, both}}},
		{layers: []edit{{"a", base, top}, {"a", base, bottom}, {"a", both, "last"}}, tree: []edit{{"a", base, "last"}}},
		{layers: []edit{{"a", "\x00", "x:\x00"}, {"a", "\x00", "\x00!"}}, tree: []edit{{"a", "\x00", "x:\x00!"}}, merged: []edit{{"a", "\x00", "x:\x00!"}}},
	} {
		tree, merged, err := workspace.Merge(t.Context(), f.blobs, f.layers(c.layers))
		f.must(err)
		f.changed(tree, c.tree...)
		f.changed(merged, c.merged...)
	}
}

func TestMergeConflicts(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	for name, pair := range map[string][2]edit{
		"same line":         {{"a", base, top}, {"a", base, "uno\n2\n3\n4\n5\n"}},
		"binary":            {{"a", base + "\x00", top + "\x00"}, {"a", base + "\x00", bottom + "\x00"}},
		"both add":          {{"a", absent, top}, {"a", absent, bottom}},
		"modify and delete": {{"a", base, top}, {"a", base, absent}},
		"links":             {{"a", "->x", "->y"}, {"a", "->x", "->z"}},
		"file and folder":   {{"a/b/c", absent, top}, {"a", absent, top}},
	} {
		_, _, err := workspace.Merge(t.Context(), f.blobs, f.layers([]edit{pair[0], {"other", absent, ""}, pair[1]}))
		if conflict, ok := errors.AsType[*workspace.Conflict](err); !ok || *conflict != (workspace.Conflict{Path: "a", Stage: "2", Other: "0"}) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAWideFanInNeedsNoGit(t *testing.T) {
	f := newFixture(t, "")
	t.Setenv("PATH", "")
	var edits []edit
	for i := range 2000 {
		edits = append(edits, edit{fmt.Sprintf("item/%04d", i), absent, fmt.Sprint(i)})
	}
	tree, _, err := workspace.Merge(t.Context(), f.blobs, f.layers(edits))
	f.must(err)
	f.changed(tree, edits...)
}
