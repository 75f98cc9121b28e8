package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func TestSetupIsReusedUntilItsInputsOrResultsChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir web; touch web/package.json main.go; echo 'test ! -e .agentloop; mkdir deps; printf lib >deps/lib' >setup.sh`)
	for _, step := range []struct {
		project, task string
		setups        int
	}{
		{task: `touch deps/extra`, setups: 1},
		{project: `echo edit >main.go`, task: `cp -p deps/lib old; printf bad >deps/lib; touch -r old deps/lib; rm old`, setups: 1},
		{task: `rm -r deps`, setups: 2},
		{setups: 3},
		{project: `echo {} >web/package.json`, setups: 4},
		{project: `echo true >>setup.sh`, setups: 5},
		{project: `touch requirements-dev.txt`, setups: 6},
		{setups: 6},
	} {
		f.sh(f.project, step.project)
		changes := f.task(workspace.Spec{
			Snapshot:    f.snapshot(),
			Environment: &eventsv1.Environment{Setup: `sh -e "./setup.sh"`},
			Private:     f.changes(edit{".agentloop/task.json", absent, "{}"}),
		}, nil, `test "$(cat deps/*)" = lib; test ! -e deps/extra; test -e .agentloop/task.json; `+step.task)
		if f.setups != step.setups || len(changes) > 0 && changes[0].GetPath() != "deps/extra" {
			t.Fatalf("%+v: %d setups, changes %v", step, f.setups, changes)
		}
	}
}

func TestSetupsEditsToTrackedFilesAreNoChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf old >config; mkdir gone; touch gone/a`)
	spec := workspace.Spec{Snapshot: f.snapshot(), Environment: &eventsv1.Environment{Setup: `printf set >config; rm -r gone`}}
	f.changed(f.task(spec, files{"config": "set"}, ""))
	f.changed(f.task(spec, files{"config": "set"}, `printf mine >config`), edit{"config", "old", "mine"})
	f.changed(f.task(spec, files{"config": "set"}, ""))
	spec.Files = f.changes(edit{"gone/b", absent, ""})
	f.changed(f.task(spec, files{"config": "set"}, ""))
	if f.setups != 3 {
		t.Errorf("%d setups", f.setups)
	}
	f.task(workspace.Spec{Snapshot: spec.Snapshot}, files{"config": "old", "gone/a": ""}, "")
}

func TestAFailedSetupLeavesNothing(t *testing.T) {
	t.Parallel()
	f, outage := newFixture(t, ""), errors.New("outage")
	spec := workspace.Spec{Environment: &eventsv1.Environment{Setup: "touch whole"}, Setup: func(_ context.Context, space *workspace.Workspace) error {
		dir := space.Dir()
		f.sh(dir, "touch half")
		return outage
	}}
	if _, err := f.pool.Open(t.Context(), f.blobs, spec); !errors.Is(err, outage) {
		t.Errorf("got %v", err)
	}
	f.task(spec, files{"whole": ""}, "")
}

func TestSharedPathsAreLentAsCopies(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf deps >.gitignore; mkdir -p deps/empty; printf v1 >deps/tool; chmod +x deps/tool; touch deps/old
		ln -s ../.gitignore deps/relative; ln -s /bin/sh deps/system`)
	f.must(os.Symlink(f.project+"/.gitignore", f.project+"/deps/own"))
	spec := workspace.Spec{Snapshot: f.snapshot(), Environment: &eventsv1.Environment{Share: []string{"./deps/", "missing/too"}}}
	want := files{
		".gitignore": "deps", "deps/tool": "x:v1", "deps/old": "", "deps/empty/": "",
		"deps/relative": "->../.gitignore", "deps/own": "->../.gitignore", "deps/system": "->/bin/sh",
	}
	f.changed(f.task(spec, want, `ls -l deps/tool | grep -q '^-r-x'; chmod +w deps/tool; echo bad >deps/tool; touch deps/new; rm deps/own`, "deps"))
	f.task(spec, want, "")
	f.sh(f.project, `printf v2 >deps/tool; rm deps/old`)
	want["deps/tool"] = "x:v2"
	delete(want, "deps/old")
	f.task(spec, want, "")
}

func TestCachesAreKeptPerSlot(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	plain := workspace.Spec{Snapshot: f.snapshot()}
	cached := workspace.Spec{Snapshot: plain.Snapshot, Environment: &eventsv1.Environment{Cache: []string{"build/cache"}}}
	gate := cached
	gate.ForGate = true
	f.task(plain, nil, `mkdir -p build/cache; touch build/cache/litter`)
	f.changed(f.task(cached, files{}, `mkdir -p build/cache/a; touch build/cache/a/hit build/out`), edit{"build/out", absent, ""})
	f.task(gate, files{}, "")
	f.task(cached, files{"build/cache/a/hit": ""}, "")
	f.task(plain, files{}, "")
}

func TestSharedLaunchersNameTheWorkspace(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir -p node_modules/.bin; P=$(pwd -P)
		printf 'NODE_PATH="%s/a:%s/b:%s-other/c:/mnt%s/d"' "$P" "$P" "$P" "$P" | tee node_modules/data > node_modules/.bin/tool`)
	project, err := filepath.EvalSymlinks(f.project)
	f.must(err)
	f.pool = workspace.NewPool(f.root, project)
	w := f.open(workspace.Spec{Environment: &eventsv1.Environment{Share: []string{"node_modules"}}})
	const line = `NODE_PATH="%[1]s/a:%[1]s/b:%[2]s-other/c:/mnt%[2]s/d"`
	f.holds(w.Dir(), files{"node_modules/.bin/tool": fmt.Sprintf(line, w.Dir(), project), "node_modules/data": fmt.Sprintf(line, project, project)})
}
