package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// addShared adds a path of the project, except where the layout has a file.
func (l layout) addShared(ctx context.Context, projectDir, top string) error {
	// The shared path is often itself a link to a larger disk.
	dir, err := filepath.EvalSymlinks(filepath.Join(projectDir, top))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	} else if err != nil {
		return refuseUnreadable(top, err)
	}
	add := func(name string, found stamp) (enter bool) {
		switch {
		case l[name].exists():
		case found.isDir():
			l[name] = folder
		case found.isPlain() || found.isLink():
			l[name] = item{origin: fmt.Sprint("lent ", found), lent: found}
		}
		return found.isDir() && l[name].isFolder()
	}
	found, err := stampOf(dir)
	if room := l.addParents(top) == nil; err != nil || !room || !add(top, found) {
		return err
	}
	return refuseUnreadable(top, walk(ctx, dir, func(name string, found stamp) bool { return add(top+"/"+name, found) }))
}

// lend copies a shared file into the workspace.
func (w *Workspace) lend(name string, lent stamp) error {
	original := filepath.Join(w.projectDir, name)
	if lent.isLink() {
		target, err := os.Readlink(original)
		if err != nil {
			return err
		}
		return writeFile(w.root, name, symlink, strings.NewReader(w.retarget(original, target)))
	}
	file, err := os.Open(original)
	if err != nil {
		return refuseUnreadable(name, err)
	}
	defer file.Close()
	var content io.Reader = file
	// Compiled caches, such as Python's, record their source's time.
	modified := time.Unix(0, lent.Modified)
	if lent.Size <= largestLauncher && w.mayNameProject(name) {
		text, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		if moved := w.moveProject(text); !bytes.Equal(moved, text) {
			text, modified = moved, time.Time{}
		}
		content = bytes.NewReader(text)
	}
	if err := writeFile(w.root, name, regular, content); err != nil {
		return err
	}
	return errors.Join(w.root.Chtimes(name, time.Time{}, modified), w.root.Chmod(name, lent.permissions()&^0o222|0o400))
}

const largestLauncher = 1 << 20

var installerFile = regexp.MustCompile(`(^|/)node_modules/\.bin/[^/]+$|/site-packages/([^/]+\.(pth|egg-link)|_+editable[^/]+\.py)$`)

// mayNameProject knows the files in which pnpm and pip write the project's
// absolute path: launchers, and the pointers of editable installs.
func (w *Workspace) mayNameProject(name string) bool {
	dir := path.Dir(name)
	return installerFile.MatchString(name) || path.Base(dir) == "bin" && w.layout[path.Join(dir, "../pyvenv.cfg")].exists()
}

// moveProject puts the workspace's path in place of the project's, in text.
func (w *Workspace) moveProject(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		return text
	}
	mention := regexp.MustCompile(`(?m)(^|[\s'"!:=])` + regexp.QuoteMeta(w.projectDir) + `([/'":]|\r?$)`)
	return mention.ReplaceAll(text, []byte("${1}"+strings.ReplaceAll(w.Dir(), "$", "$$")+"${2}"))
}

// retarget makes an absolute link into the project relative. Otherwise tests
// would load the user's code through it rather than the workspace's.
func (w *Workspace) retarget(link, target string) string {
	if inside, err := filepath.Rel(w.projectDir, target); err == nil && filepath.IsLocal(inside) {
		if relative, err := filepath.Rel(filepath.Dir(link), target); err == nil {
			return relative
		}
	}
	return target
}
