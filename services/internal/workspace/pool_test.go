package workspace_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func TestNothingOfATaskShowsInTheNext(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir src; printf one >src/a; printf '*.log' >.gitignore; ln -s src/a link`)
	want := files{"src/a": "one", ".gitignore": "*.log", "link": "->src/a"}
	spec, outside := workspace.Spec{Snapshot: f.snapshot()}, t.TempDir()
	const listing = `find . -exec ls -ld {} + | awk '{print $1, $NF}' | sort`
	var clean string
	for _, mess := range []string{
		`touch a.log; mkdir -p empty/dir; mkfifo pipe`,
		`git init -q; git init -q src`,
		`mkdir -p sealed/in; touch sealed/in/x; chmod 000 sealed/in sealed src .agentloop .`,
		`cp -p src/a .agentloop/old; printf two >src/a; touch -r .agentloop/old src/a`,
		`chmod 400 src/a; chmod 1777 src`,
		`rm -r src link; ln -s ` + outside + ` src; mkdir link`,
		`cd ..; rm -rf work; ln -s ` + outside + ` work`,
		`echo junk >../manifest; touch extra; rm -rf ../git; touch ../git`,
		`rm -f ../../packs/*/pack/*.idx src/a`,
		`for pack in ../../packs/*/pack/*.pack; do rm -f $pack; echo junk >$pack; done; rm src/a`,
		`true`,
	} {
		w := f.open(spec)
		f.holds(w.Dir(), want)
		if got := f.sh(w.Dir(), listing); clean == "" {
			clean = got
		} else if got != clean {
			t.Errorf("before %s:\n%s, want\n%s", mess, got, clean)
		}
		f.sh(w.Dir(), mess)
		f.must(w.Close())
	}
	f.holds(outside, files{})
}

func TestACorruptObjectIsFetchedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `head -c 100000 /dev/urandom >noise`)
	spec := workspace.Spec{Snapshot: f.snapshot()}
	f.task(spec, nil, `rm noise`)
	f.sh(f.root, `printf junkjunk | dd of=$(echo packs/*/pack/*.pack) bs=1 seek=50000 conv=notrunc`)
	f.task(spec, nil, `cmp noise `+f.project+`/noise`)
}

func TestOneLoopsInputsNeverShowInAnother(t *testing.T) {
	t.Setenv("PATH", "") // An empty workspace needs no git.
	f := &fixture{TB: t, pool: workspace.NewPool(t.TempDir(), "")}
	first := f.open(workspace.Spec{Private: f.changes(edit{".agentloop/inputs/name", absent, "Ann"}), Files: f.changes(edit{"draft", absent, "Dear Ann"})})
	f.holds(first.Dir(), files{".agentloop/inputs/name": "Ann", "draft": "Dear Ann"})
	f.must(os.WriteFile(first.TempDir()+"/scratch", nil, 0o644))

	beside := f.open(workspace.Spec{})
	f.holds(beside.Dir(), files{})
	f.must(first.Close())
	f.holds(first.Dir(), files{"draft": "Dear Ann"})
	if _, err := os.Stat(first.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the temporary folder is left: %v", err)
	}
	gate, next := f.open(workspace.Spec{ForGate: true}), f.open(workspace.Spec{})
	f.holds(next.Dir(), files{})
	f.holds(next.TempDir(), files{})
	if next.Dir() != first.Dir() || gate.Dir() == first.Dir() {
		t.Errorf("after %s came %s, and %s for a gate", first.Dir(), next.Dir(), gate.Dir())
	}
}

func TestAWarmSlotRewritesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir dir; printf a >a; printf b >dir/b; printf c >c`)
	spec := workspace.Spec{Snapshot: f.snapshot()}
	w := f.open(spec)
	before, err := os.Stat(filepath.Join(w.Dir(), "a"))
	f.must(errors.Join(err, w.Close()))

	swapped := spec
	swapped.Files = f.changes(edit{"dir", absent, "x:file"}, edit{"dir/b", "b", absent}, edit{"c", "c", absent}, edit{"c/d", absent, "->../a"})
	f.task(swapped, files{"a": "a", "dir": "x:file", "c/d": "->../a"}, "")
	f.task(workspace.Spec{}, files{}, "")
	f.task(spec, files{"a": "a", "dir/b": "b", "c": "c"}, "")
	if after, err := os.Stat(filepath.Join(w.Dir(), "a")); err != nil || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the untouched file was written again: %v", err)
	}
}

func TestOpenRefusesPathsThatLeaveTheWorkspace(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	f := newFixture(t, `ln -s `+outside+` out`)
	snapshot := f.snapshot()
	for name, refused := range map[string]string{
		"../up": "../up", "/abs": "/abs", "a/.GIT/config": "a/.GIT/config", ".agentloop/x": ".agentloop/x", "out/x": "out",
	} {
		_, err := f.pool.Open(t.Context(), f.blobs, workspace.Spec{Snapshot: snapshot, Files: f.changes(edit{name, absent, "x"})})
		f.refused(err, refused)
	}
	f.holds(outside, files{})
}

func TestFileAccessStaysInside(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf secret >a.xml`)
	w := f.open(workspace.Spec{MaxFile: 5})
	f.sh(w.Dir(), `ln -s `+f.project+` out; ln -s out/a.xml link; mkfifo pipe; mkdir dir.xml`)
	f.must(errors.Join(w.Write("./r/deep/a.xml", []byte("first")), w.Write("b.txt", []byte("too long"))))

	f.refused(w.Write("out/new", nil), "out/new")
	for _, name := range []string{"link", "pipe", "b.txt"} {
		_, err := w.Read(name, 5)
		f.refused(err, name)
		_, err = w.Collect(t.Context(), []string{name})
		f.refused(err, name)
	}
	if _, err := w.Read("b.txt/missing", 5); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file: %v", err)
	}
	if text, err := w.Read("r/deep/a.xml", 5); string(text) != "first" {
		t.Errorf("read %q, %v", text, err)
	}
	stored, err := w.Collect(t.Context(), []string{"./**/*.xml", "none/*", "pipe/*"})
	if err != nil || len(stored) != 1 || string(stored["r/deep/a.xml"].GetInline()) != "first" {
		t.Errorf("collected %v, %v", stored, err)
	}
	f.must(errors.Join(w.Write("link", []byte("own")), w.Remove([]string{"**/*.xml", "out/*", "pipe", "r"})))
	f.holds(w.Dir(), files{"b.txt": "too long", "link": "own", "out": "->" + f.project})
	f.holds(f.project, files{"a.xml": "secret"})
}
