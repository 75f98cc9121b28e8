package workspace_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func TestChangesAgainstASnapshot(t *testing.T) {
	t.Parallel()
	const ignore = "*.log\nout/\netapas.json\n.loop-memory\n"
	f := newFixture(t, `printf '`+ignore+`' >.gitignore; mkdir dir; for n in edited deleted tool touched swap dir/a handed; do printf old >$n; done; touch Cargo.toml`)
	spec := workspace.Spec{Snapshot: f.snapshot(), Files: f.changes(edit{"handed", "old", "earlier"}, edit{"kept.log", absent, "earlier"})}
	f.changed(f.task(spec, nil, `
		printf new >edited; rm deleted; chmod +x tool; printf old >touched; printf new >handed; printf new >kept.log
		rm -r swap dir; mkdir swap; touch swap/a ':(x) 名'; ln -s edited dir; git init -q; git init -q swap
		mkdir -p out/__pycache__ .loop-memory swap/__pycache__ node_modules/x target/debug env
		touch a.log asked.log out/a out/__pycache__/a etapas.json .loop-memory/a .agentloop/result.json
		touch a.pyc swap/__pycache__/a node_modules/x/a target/debug/a env/pyvenv.cfg env/python`, "./asked.log", "out/"),
		edit{".loop-memory/a", absent, ""},
		edit{":(x) 名", absent, ""},
		edit{"asked.log", absent, ""},
		edit{"deleted", "old", absent},
		edit{"dir", absent, "->edited"},
		edit{"dir/a", "old", absent},
		edit{"edited", "old", "new"},
		edit{"etapas.json", absent, ""},
		edit{"handed", "earlier", "new"},
		edit{"kept.log", "earlier", "new"},
		edit{"out/a", absent, ""},
		edit{"swap", "old", absent},
		edit{"swap/a", absent, ""},
		edit{"tool", "old", "x:old"},
	)
}

func TestWithoutASnapshotOnlyDeclaredFilesAreHandedOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	spec := workspace.Spec{Files: f.changes(edit{"a", absent, "old"}, edit{"b", absent, "old"}, edit{"c", absent, "old"}, edit{"d", absent, "old"}, edit{"e", absent, "old"})}
	f.changed(f.task(spec, nil, `printf new >a; printf old >b; printf new >c; rm d e; mkdir -p e/deep; touch e/deep/f scratch`, "a", "b", "d", "e", "missing"),
		edit{"a", "old", "new"}, edit{"e", "old", absent}, edit{"e/deep/f", absent, ""})
}

func TestWorkThatCannotBeHandedOnIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	cases := map[string]string{
		`printf 0123456789x >big`:  "big",
		`ln -s /etc abs`:           "abs",
		`ln -s ../x up`:            "up",
		`ln -s . a; ln -s a/.. by`: "by",
		`mkfifo pipe`:              "pipe",
		`mkfifo .gitignore`:        ".gitignore",
	}
	if runtime.GOOS == "linux" {
		cases[`touch "$(printf 'a\377')"`] = "a\xff"
	}
	if os.Getuid() != 0 {
		cases[`touch sealed; chmod 000 sealed`] = "sealed"
	}
	for script, refused := range cases {
		w := f.open(workspace.Spec{Snapshot: f.snapshot(), MaxFile: 10})
		f.sh(w.Dir(), script)
		_, err := w.Changes(t.Context(), nil)
		f.refused(err, refused)
		f.must(w.Close())
	}
}

func TestALargeHandOffArrivesIntact(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `head -c 10000000 /dev/urandom >data`)
	spec := workspace.Spec{Snapshot: f.snapshot()}
	w := f.open(spec)
	f.sh(w.Dir(), `head -c 104857600 /dev/urandom >data`)
	changes, err := w.Changes(t.Context(), nil)
	f.must(err)
	spec.Files = changes
	f.changed(f.task(spec, nil, `cmp data `+w.Dir()+`/data`))
	_, err = workspace.Apply(t.Context(), f.blobs, f.project, changes)
	f.must(err)
	f.sh(f.project, `cmp data `+w.Dir()+`/data`)
}

func TestReserved(t *testing.T) {
	for name, want := range map[string]bool{
		".loop-memory/a/b.md": true, "./ETAPAS.json": true, "agentloop.yaml": true,
		"docs/agentloop.yaml": false, ".loop-memory-old": false,
	} {
		if workspace.Reserved(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
