package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Policy says what a command may touch. Every other path can be read and not
// written. Paths are absolute, a missing one is skipped, and where one lies
// inside another the inner one decides.
type Policy struct {
	// Backend is a Support's. With none, nothing is confined.
	Backend string
	// Writable and Readable also open the Secrets that lie inside them.
	Writable, Readable []string
	// Protected paths stay read-only inside a writable one.
	Protected []string
	// Hidden paths and Secrets cannot be read.
	Hidden, Secrets []string
	// Tmp is a folder that takes what is written to /tmp, if the backend can do that.
	Tmp string
	// Offline cuts the network, or else Run refuses the command.
	Offline bool
}

type access int

const (
	hidden access = iota
	readable
	writable
)

// rule gives access to a path without links, and to all below it.
type rule struct {
	Path   string
	Access access
	IsDir  bool
}

// confinement is a Policy as the file system is now.
type confinement struct {
	Backend string
	// Rules are sorted, so that a folder comes before what is in it.
	Rules   []rule
	Tmp     string
	Offline bool
}

func (p Policy) resolve() confinement {
	if p.Backend == "" {
		return confinement{}
	}
	return confinement{Backend: p.Backend, Rules: p.rules(), Tmp: p.Tmp, Offline: p.Offline}
}

// Hider returns a function that names what p hides at, above or below a path without links, or else returns "".
func (p Policy) Hider() func(path string) string {
	rules := p.rules()
	return func(path string) (found string) {
		for _, r := range rules {
			switch around := within(path, r.Path); {
			case r.Access == hidden && (around || within(r.Path, path)):
				found = r.Path
			case around:
				found = ""
			}
		}
		return found
	}
}

func (p Policy) rules() []rule {
	opened := slices.Concat(rulesFor(readable, p.Readable...), rulesFor(writable, p.Writable...))
	secrets := slices.DeleteFunc(rulesFor(hidden, p.Secrets...), func(secret rule) bool {
		return slices.ContainsFunc(opened, func(r rule) bool { return within(secret.Path, r.Path) })
	})
	return ordered(rulesFor(readable, p.Protected...), rulesFor(hidden, p.Hidden...), secrets, opened)
}

func rulesFor(given access, paths ...string) []rule {
	var rules []rule
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			if path, err = filepath.EvalSymlinks(path); err == nil {
				rules = append(rules, rule{path, given, info.IsDir()})
			}
		}
	}
	return rules
}

// ordered sorts rules by path. Of several for one path, it keeps the last.
func ordered(lists ...[]rule) []rule {
	byPath := map[string]rule{}
	for _, r := range slices.Concat(lists...) {
		byPath[r.Path] = r
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b rule) int { return strings.Compare(a.Path, b.Path) })
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
