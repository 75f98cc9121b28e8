package workspace

import (
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const (
	privateDir   = ".agentloop"
	memoryDir    = ".loop-memory"
	stateFile    = "etapas.json"
	settingsFile = "agentloop.yaml"
)

// Refusal says that a file cannot be taken as it is. Trying again won't help.
type Refusal struct { //nolint:errname // The domain's word, like Conflict and Outdated.
	Path, Cause, Remedy string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%q %s; %s", r.Path, r.Cause, r.Remedy)
}

// Reserved reports whether a path is one that no stage may change.
func Reserved(name string) bool {
	return startsWith(path.Clean(name), memoryDir, stateFile, settingsFile)
}

// startsWith ignores case, as some file systems do.
func startsWith(name string, tops ...string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.ContainsFunc(tops, func(top string) bool { return strings.EqualFold(first, top) })
}

func inGitDir(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") {
			return true
		}
	}
	return false
}

// within reports whether name is one of roots or lies below one.
func within(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(name, root)
		return root == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// parents yields the folders above name, nearest first, without the root.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if !yield(name[:end]) {
				return
			}
		}
	}
}

func checkPath(name string) error {
	switch {
	case !utf8.ValidString(name):
		return &Refusal{name, "has a name that is not UTF-8", "rename it"}
	case !fs.ValidPath(name) || name == "." || strings.ContainsRune(name, 0):
		return &Refusal{name, "is not a path inside the workspace", "use a relative path without .."}
	case inGitDir(name):
		return &Refusal{name, "is git's own", "use a path without .git"}
	}
	return nil
}

// cleanPaths checks paths that a person wrote, such as ./out/.
func cleanPaths(names []string) ([]string, error) {
	clean := make([]string, len(names))
	for i, name := range names {
		clean[i] = path.Clean(name)
		if err := checkPath(clean[i]); err != nil {
			return nil, err
		}
	}
	return clean, nil
}

// checkChanges makes sure that files can all exist together, so that none is
// written through a link that another creates.
func checkChanges(files []*eventsv1.FileChange) error {
	exists := make(map[string]bool, len(files))
	for _, file := range files {
		if err := checkPath(file.GetPath()); err != nil {
			return err
		}
		if _, twice := exists[file.GetPath()]; twice {
			return &Refusal{file.GetPath(), "is changed twice", "merge the changes first"}
		}
		exists[file.GetPath()] = file.GetAfter() != nil
	}
	for _, file := range files {
		for parent := range parents(file.GetPath()) {
			if exists[parent] && exists[file.GetPath()] {
				return bothFileAndFolder(parent)
			}
		}
	}
	return nil
}

func bothFileAndFolder(name string) error {
	return &Refusal{name, "would be both a file and a folder", "rename one of them"}
}

func sortByPath(files []*eventsv1.FileChange) {
	slices.SortFunc(files, func(a, b *eventsv1.FileChange) int { return strings.Compare(a.GetPath(), b.GetPath()) })
}
