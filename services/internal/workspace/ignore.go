package workspace

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

// toolCaches are left by merely running a project's tools, and many projects
// leave ignoring them to each person's own git settings.
var toolCaches = strings.Fields(`
	__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv .coverage
	node_modules .eslintcache .nyc_output .gradle .DS_Store`)

func isToolCache(name string) bool {
	extension := path.Ext(name)
	return slices.Contains(toolCaches, path.Base(name)) || extension == ".pyc" || extension == ".egg-info"
}

// inToolCache also knows caches by what lies in or beside them. A folder with
// the project's own files in it is not taken for one of those.
func inToolCache(name string, found map[string]stamp, files layout) bool {
	for dir := range parents(name) {
		has := func(marker string) bool { return found[path.Join(dir, marker)].exists() }
		buildOutput := path.Base(dir) == "target" && (has("../Cargo.toml") || has("../pom.xml"))
		if isToolCache(dir) || !files[dir].exists() && (buildOutput || has("CACHEDIR.TAG") || has("pyvenv.cfg")) {
			return true
		}
	}
	return isToolCache(name)
}

// mayHoldChanges tells whether a new folder is worth looking into.
func (w *Workspace) mayHoldChanges(dir string, declared []string) bool {
	named := slices.ContainsFunc(declared, func(name string) bool { return within(name, dir) })
	if w.objects.snapshot == nil {
		return named || within(dir, declared...)
	}
	return named || Reserved(dir) || !isToolCache(dir)
}

// isDeclared does not let a declared folder of a project bring its caches.
func (w *Workspace) isDeclared(name string, declared []string) bool {
	return slices.Contains(declared, name) || within(name, declared...) && (w.objects.snapshot == nil || !isToolCache(name))
}

// unignored drops the names that the workspace's .gitignore files match.
func (w *Workspace) unignored(ctx context.Context, names []string, found map[string]stamp) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	asked := make([]string, len(names))
	for i, name := range names {
		asked[i] = "./" + name // Or a leading colon would be pathspec magic.
	}
	for name, file := range found {
		if path.Base(name) == ".gitignore" && !file.isPlain() && !file.isLink() && !file.isDir() {
			return nil, notAFile(name) // Git would wait for ever to read it.
		}
	}
	if err := initGitDir(w.objects.git.gitDir); err != nil {
		return nil, err
	}
	rules := git{gitDir: w.objects.git.gitDir, workTree: w.Dir(), cwd: w.Dir()}
	ignored, err := rules.records(ctx, asked, "check-ignore", "--no-index", "-z", "--stdin")
	const noneIgnored = 1
	if failure, failed := errors.AsType[*gitError](err); err != nil && (!failed || failure.code != noneIgnored) {
		return nil, err
	}
	slices.Sort(ignored)
	return slices.DeleteFunc(names, func(name string) bool {
		_, isIgnored := slices.BinarySearch(ignored, "./"+name)
		return isIgnored
	}), nil
}
