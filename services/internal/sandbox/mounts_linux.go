package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Past this many entries, showing them all in a private /tmp takes too long.
// The real one is then left in place, read-only.
const maxTmpEntries = 500

// mount puts source at the rule's path. A hidden path has no source.
type mount struct {
	rule
	source string
}

// mounts lists what goes over a read-only root, parents first. A private /tmp
// shows what is in the real one, since projects, toolchains and the sockets of
// databases lie there too.
func (c confinement) mounts() []mount {
	rules := c.Rules
	tmp, shown := c.privateTmp()
	if tmp != "" {
		rules = ordered(shown, rules, []rule{{tmp, writable, true}})
	}
	mounts := make([]mount, len(rules))
	for i, r := range rules {
		switch mounts[i].rule = r; {
		case r.Path == tmp:
			mounts[i].source = c.Tmp
		case r.Access != hidden:
			mounts[i].source = r.Path
		}
	}
	return mounts
}

// privateTmp returns the real path of /tmp, or "" if it stays as it is.
func (c confinement) privateTmp() (tmp string, shown []rule) {
	tmp, _ = filepath.EvalSymlinks("/tmp")
	decided := slices.ContainsFunc(c.Rules, func(r rule) bool { return r.Access != readable && within(tmp, r.Path) })
	entries, err := os.ReadDir(tmp)
	if err != nil || decided || len(entries) > maxTmpEntries {
		return "", nil
	}
	private, err := os.OpenRoot(c.Tmp)
	if err != nil {
		return "", nil
	}
	defer private.Close()
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(tmp, entry.Name())
		// An earlier command of the task must not steer a mount with a link.
		if old, err := private.Lstat(name); err == nil && (old.IsDir() != entry.IsDir() || old.Mode().Type() == fs.ModeSymlink) {
			_ = private.RemoveAll(name)
		}
		if target, err := os.Readlink(path); err == nil {
			_ = private.Symlink(target, name)
		} else if _, err := entry.Info(); err == nil {
			shown = append(shown, rule{path, readable, entry.IsDir()})
		}
	}
	return tmp, shown
}

// gpus lists the devices that tests of models need.
func gpus() []string {
	nvidia, _ := filepath.Glob("/dev/nvidia*")
	return append(nvidia, "/dev/dri", "/dev/kfd", "/dev/dxg")
}
