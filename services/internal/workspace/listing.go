package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// lister finds the files that belong in a project's snapshot.
type lister struct {
	project string
	// state is the state folder, relative to the project.
	state string
	// blankGitDir lends ignore rules to folders that are no repository.
	blankGitDir string
	maxFile     int64

	isFolder map[string]bool
	files    []string
}

func (l *lister) list(ctx context.Context) ([]string, error) {
	l.isFolder, l.files = map[string]bool{".": true}, nil
	var records []string
	if repository, ok := repositoryAround(ctx, l.project); ok {
		var err error
		if records, err = listFiles(ctx, repository, "-t", "--stage"); err != nil {
			return nil, err
		}
	}
	// With no records there is no repository, or one that ignores the project.
	var err error
	if len(records) == 0 {
		err = l.addFolder(ctx, "")
	} else {
		err = l.add(ctx, "", records)
	}
	slices.Sort(l.files)
	return slices.Compact(l.files), err // A path in conflict is listed thrice.
}

// repositoryAround finds the nearest repository at or above dir, to be run in dir.
func repositoryAround(ctx context.Context, dir string) (git, bool) {
	for top := dir; ; top = filepath.Dir(top) {
		if repository, ok := repositoryAt(ctx, top); ok || top == filepath.Dir(top) {
			repository.cwd = dir
			return repository, ok
		}
	}
}

func repositoryAt(ctx context.Context, dir string) (git, bool) {
	repository := git{gitDir: filepath.Join(dir, ".git"), workTree: dir, cwd: dir}
	if _, err := os.Stat(repository.gitDir); err != nil {
		return repository, false
	}
	_, err := repository.line(ctx, "rev-parse", "--git-dir")
	return repository, !gitFailed(err)
}

func listFiles(ctx context.Context, repository git, flags ...string) ([]string, error) {
	repository.settings = []string{"-c", "core.excludesFile=" + globalIgnore(ctx, repository)}
	return repository.records(ctx, nil, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, flags...)...)
}

// globalIgnore returns the user's own file of ignore rules, which is often all
// that keeps a .env out of git. It is the only setting of theirs that is read.
func globalIgnore(ctx context.Context, repository git) string {
	repository.env = []string{"GIT_CONFIG_NOSYSTEM=" + cmp.Or(os.Getenv("GIT_CONFIG_NOSYSTEM"), "0")}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"} {
		if value := os.Getenv(name); value != "" {
			repository.env = append(repository.env, name+"="+value)
		}
	}
	if file, err := repository.line(ctx, "config", "--path", "core.excludesFile"); err == nil {
		return file
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", "ignore")
}

// addFolder adds a folder that no repository above it describes.
func (l *lister) addFolder(ctx context.Context, prefix string) error {
	repository, ok := repositoryAt(ctx, filepath.Join(l.project, prefix))
	if !ok {
		repository.gitDir = l.blankGitDir
	}
	records, err := listFiles(ctx, repository, "-t", "--stage")
	if err != nil {
		return err
	}
	return l.add(ctx, prefix, records)
}

// add takes records of the forms "? path" and "H mode id stage\tpath".
func (l *lister) add(ctx context.Context, prefix string, records []string) error {
	for _, record := range records {
		name, submodule := record[2:], false
		if record[0] != '?' {
			submodule = strings.HasPrefix(name, "160000 ")
			_, name, _ = strings.Cut(name, "\t")
		}
		name, nested := strings.CutSuffix(name, "/")
		if name == "." {
			continue
		}
		name = prefix + name
		if startsWith(name, privateDir, memoryDir, stateFile) || inGitDir(name) || l.state != "." && within(name, l.state) || !l.reachable(name) {
			continue
		}
		info, err := os.Lstat(filepath.Join(l.project, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return refuseUnreadable(name, err)
		case info.IsDir() && (submodule || nested):
			err = l.addFolder(ctx, name+"/")
		case info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink:
			l.files = append(l.files, name)
			err = checkSize(name, info.Size(), l.maxFile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reachable is false for a tracked file whose folder became a file or a link.
func (l *lister) reachable(name string) bool {
	dir := filepath.Dir(name)
	isFolder, known := l.isFolder[dir]
	if !known {
		info, err := os.Lstat(filepath.Join(l.project, dir))
		isFolder = l.reachable(dir) && (errors.Is(err, fs.ErrPermission) || err == nil && info.IsDir())
		l.isFolder[dir] = isFolder
	}
	return isFolder
}

// findUnreadable explains a failure to hash the listed files, if it can.
func (l *lister) findUnreadable() error {
	const readable = 4 // R_OK
	for _, name := range l.files {
		full := filepath.Join(l.project, name)
		if err := syscall.Access(full, readable); errors.Is(err, fs.ErrPermission) {
			if _, notLink := os.Readlink(full); notLink != nil {
				return refuseUnreadable(name, err)
			}
		}
	}
	return nil
}
