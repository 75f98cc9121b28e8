package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}

// restrict puts this thread under Landlock. That also keeps it from reading or
// tracing other processes, and from changing any mount.
func restrict(rules []rule) error {
	// Root could read a hidden file off the disk's device.
	rules = ordered([]rule{{"/", readable, true}, {"/dev", hidden, true}}, rulesFor(writable, append(gpus(), devices...)...), rules)
	// Any folder may be listed, or Python could import nothing beside the store.
	grants := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadDir, "/")}
	refer := landlockABI() >= abiRefer
	for _, r := range rules {
		if r.Access != hidden {
			for _, part := range around(r, rules) {
				grants = append(grants, grant(part, refer))
			}
		}
	}
	config := landlock.V9.BestEffort()
	config.HandledAccessNet = 0
	ruleset, flags, err := config.NewRulesetFD(grants...)
	if err == nil {
		err = ll.LandlockRestrictSelf(ruleset, flags)
	}
	if err != nil {
		return fmt.Errorf("entering Landlock: %w", err)
	}
	return nil
}

// around splits r into the parts that hold no stricter rule. Landlock can only
// grant, so a path is withheld by granting all its neighbours.
func around(r rule, rules []rule) []rule {
	if !slices.ContainsFunc(rules, func(other rule) bool { return other.Access < r.Access && within(other.Path, r.Path) }) {
		return []rule{r}
	}
	var parts []rule
	for name, isDir := range children(r.Path, rules) {
		child := rule{filepath.Join(r.Path, name), r.Access, isDir}
		if !slices.ContainsFunc(rules, func(other rule) bool { return other.Path == child.Path }) {
			parts = append(parts, around(child, rules)...)
		}
	}
	return parts
}

// children tells of each name in dir whether it is a folder.
func children(dir string, rules []rule) map[string]bool {
	found := map[string]bool{}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		// Granting a link would grant what it leads to.
		if info, err := entry.Info(); err == nil && info.Mode().Type() != fs.ModeSymlink {
			found[entry.Name()] = info.IsDir()
		}
	}
	if err != nil { // A /home that cannot be listed still leads to this user's.
		for _, r := range rules {
			for path := filepath.Dir(r.Path); path != dir && within(path, dir); path = filepath.Dir(path) {
				if filepath.Dir(path) == dir {
					found[filepath.Base(path)] = true
				}
			}
		}
	}
	return found
}

func grant(r rule, refer bool) landlock.Rule {
	var granted landlock.FSRule
	switch {
	case r.Access == readable && r.IsDir:
		granted = landlock.RODirs(r.Path)
	case r.Access == readable:
		granted = landlock.ROFiles(r.Path)
	case !r.IsDir:
		granted = landlock.RWFiles(r.Path).WithIoctlDev()
	case refer:
		granted = landlock.RWDirs(r.Path).WithIoctlDev().WithRefer()
	default:
		granted = landlock.RWDirs(r.Path)
	}
	return granted.WithResolveUnix().IgnoreIfMissing()
}
