package workspace_test

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func (f *fixture) snapshotHolds(want files) {
	f.Helper()
	f.changed(f.task(workspace.Spec{Snapshot: f.snapshot()}, want, ""))
}

func TestSnapshotTakesTheProjectAsItIsNow(t *testing.T) {
	for name, c := range map[string]struct {
		script, project string
		want            files
	}{
		"empty": {want: files{}},
		"no repository": {
			script: `printf '*.log' >.gitignore; mkdir .loop-memory .git; touch a.log etapas.json agentloop.yaml .loop-memory/c ':日本 *'; ln -s /etc link`,
			want:   files{".gitignore": "*.log", "agentloop.yaml": "", ":日本 *": "", "link": "->/etc"},
		},
		"repository": {
			script: `git init -q; mkdir moved; touch kept.log edited deleted tool moved/a; git add .; git commit -qm a
				printf '*.log' >.gitignore; echo private >>.git/info/exclude; touch private new new.log
				printf now >edited; chmod +x tool; rm deleted; mv moved there; ln -s there moved`,
			want: files{".gitignore": "*.log", "kept.log": "", "edited": "now", "tool": "x:", "new": "", "there/a": "", "moved": "->there"},
		},
		"nested repositories": {
			script: `git init -q lib; cd lib; touch a; git add a; git commit -qm a; cd ..; git init -q app; cd app
				git submodule -q add ../lib sub; git rm -qf --cached .gitmodules; rm .gitmodules; touch sub/new
				git init -q nested; touch nested/b nested/c; echo c >>nested/.git/info/exclude`,
			project: "app", want: files{"sub/a": "", "sub/new": "", "nested/b": ""},
		},
		"sub-folder": {
			script:  `git init -q; echo '*.log' >.gitignore; mkdir app; touch outside app/a app/a.log app/kept.log; git add -f app/kept.log`,
			project: "app", want: files{"a": "", "kept.log": ""},
		},
		"ignored sub-folder": {
			script:  `git init -q; echo scratch >.gitignore; mkdir -p scratch/app; touch scratch/app/a`,
			project: "scratch/app", want: files{"a": ""},
		},
		"linked worktree": {
			script:  `git init -q main; cd main; touch a; git add a; git commit -qm a; git worktree add -q ../linked; echo b >>.git/info/exclude; touch ../linked/b`,
			project: "linked", want: files{"a": ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.script)
			f.project = filepath.Join(f.project, c.project)
			f.snapshotHolds(c.want)
		})
	}
}

func TestSnapshotIgnoresSettingsAndLeavesGitAlone(t *testing.T) {
	const attributes = "* text=auto eol=lf ident filter=upper working-tree-encoding=UTF-16"
	f := newFixture(t, `git init -q; printf 'a\r\n$Id: x $' >a; git add a; printf '%s' '`+attributes+`' >.gitattributes
		git config filter.upper.clean 'tr a-z A-Z'; git config core.autocrlf true; git config core.fsmonitor 'touch ran'`)
	home := t.TempDir()
	f.sh(home, `mkdir -p .config/git; echo '* text' >.config/git/attributes; echo broken[ >.gitconfig`)
	t.Setenv("HOME", home)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(f.project, ".git/index"))
	const fingerprint = `find .git -type f -exec cksum {} + | sort`
	before := f.sh(f.project, fingerprint)
	f.snapshotHolds(files{"a": "a\r\n$Id: x $", ".gitattributes": attributes})
	if f.sh(f.project, fingerprint) != before {
		t.Error(".git changed")
	}
}

func TestSnapshotsShareABasePack(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `head -c 100000 /dev/urandom >noise; mkdir dir; touch dir/a file`)
	first := f.snapshot()
	f.sh(f.project, `rm -r dir file; mkdir file; touch dir file/a`)
	second := f.snapshot()
	if packs := second.GetPacks(); len(packs) != 2 || packs[0].GetSha256() != first.GetPacks()[0].GetSha256() || packs[1].GetSize() > 1000 {
		t.Errorf("after a small edit: %v", second)
	}
	f.sh(f.project, `rm noise`)
	f.snapshotHolds(files{"dir": "", "file/a": ""})
	f.sh(f.project, `head -c 1000000 /dev/urandom >noise`)
	if third := f.snapshot(); len(third.GetPacks()) != 1 {
		t.Errorf("after a large edit: %v", third)
	}
	f.blobs = natstest.Blobs(t)
	f.sh(f.project, `rm noise`)
	f.snapshotHolds(files{"dir": "", "file/a": ""})
}

func TestSnapshotHeals(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf same >a`)
	f.snapshot()
	for _, damage := range []string{
		"touch index.lock", "echo junk >index", "rm -rf objects/pack", "echo junk >base", "echo [ >config",
		"printf XXXX | dd of=base bs=1 seek=$(($(wc -c <base) - 8)) conv=notrunc",
	} {
		f.sh(filepath.Join(f.state, "snapshot/store.git"), damage)
		f.must(os.WriteFile(filepath.Join(f.project, "b"), []byte(damage), 0o644))
		f.snapshotHolds(files{"a": "same", "b": damage})
	}
}

func TestConcurrentSnapshotsAndTasks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf a >a`)
	var tasks sync.WaitGroup
	for _, name := range []string{"b", "c", "d", "e"} {
		tasks.Go(func() {
			f.changed(f.task(workspace.Spec{Snapshot: f.snapshot()}, files{"a": "a"}, "touch "+name), edit{name, absent, ""})
		})
	}
	tasks.Wait()
}

func TestSnapshotRefusesAFileOverTheLimit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `printf 12345 >big`)
	_, err := workspace.Snapshot(t.Context(), f.blobs, f.project, f.state, 4)
	f.refused(err, "big")
}

func TestReadInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `mkdir -p docs/sub docs/.git bad; printf a >docs/sub/a; touch docs/.git/x; ln -s sub/a docs/link; ln -s ../docs bad/out`)
	file, err := workspace.ReadInput(t.Context(), f.blobs, "report", f.project+"/docs/link", 0)
	f.must(err)
	f.changed(file.GetFiles(), edit{file.GetText(), absent, "a"})
	folder, err := workspace.ReadInput(t.Context(), f.blobs, "docs", f.project+"/docs", 0)
	f.must(err)
	f.changed(folder.GetFiles(), edit{".agentloop/inputs/docs/link", absent, "->sub/a"}, edit{".agentloop/inputs/docs/sub/a", absent, "a"})

	for _, c := range []struct{ name, path, refused string }{
		{"../up", "docs", "../up"}, {"in", "bad", "out"}, {"in", "missing", f.project + "/missing"},
	} {
		_, err = workspace.ReadInput(t.Context(), f.blobs, c.name, f.project+"/"+c.path, 0)
		f.refused(err, c.refused)
	}
}

func TestSnapshotOfManyNewFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `for i in $(seq 300); do printf $i >$i; done; ln -s 1 link; touch empty`)
	want := files{"link": "->1", "empty": ""}
	for i := 1; i <= 300; i++ {
		want[strconv.Itoa(i)] = strconv.Itoa(i)
	}
	f.snapshotHolds(want)
}
