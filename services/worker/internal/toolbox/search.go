package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxMatchBytes = 300

// passedOver are folders that are entered only when asked for by name.
var passedOver = strings.Fields(privateDir + ` .git node_modules .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .gradle`)

// walk visits the files under top that match glob, until visit returns false.
// It follows no links below top. A glob without a slash applies in every folder.
func (b *Box) walk(ctx context.Context, top, glob string, visit func(name string, entry fs.DirEntry) bool) error {
	top, err := b.local(cmp.Or(top, "."))
	if err != nil {
		return err
	}
	if glob = cmp.Or(strings.TrimPrefix(glob, "./"), "*"); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob; close or escape its brackets", glob)
	}
	return fs.WalkDir(b.root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && name == top:
			return explain(top, err)
		case err != nil || entry.IsDir() && name != top && b.isPassedOver(name):
			return fs.SkipDir
		case entry.IsDir() || !doublestar.MatchUnvalidated(glob, name) && !doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, top+"/")):
			return nil
		case !visit(name, entry):
			return fs.SkipAll
		}
		return nil
	})
}

func (b *Box) isPassedOver(dir string) bool {
	_, err := b.root.Lstat(path.Join(dir, "CACHEDIR.TAG"))
	return err == nil || slices.Contains(passedOver, path.Base(dir))
}

type listArguments struct {
	Path string `json:"path,omitempty" jsonschema:"the folder; the top by default"`
	Glob string `json:"glob,omitempty" jsonschema:"such as *.go"`
}

// list puts the shallowest files first, so that a cut list still shows the layout.
func (b *Box) list(ctx context.Context, in listArguments, limit int) (string, error) {
	var names []string
	err := b.walk(ctx, in.Path, in.Glob, func(name string, _ fs.DirEntry) bool {
		names = append(names, name)
		return true
	})
	if err != nil || len(names) == 0 {
		return "No files.", err
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var out strings.Builder
	for i, name := range names {
		if out.Len()+len(name) > limit*3/4 {
			fmt.Fprintf(&out, "[%d more files, in %s; narrow the path or the glob]\n", len(names)-i, shorten(folders(names[i:]), limit/4))
			break
		}
		out.WriteString(name + "\n")
	}
	return out.String(), nil
}

func folders(names []string) string {
	dirs := make([]string, len(names))
	for i, name := range names {
		dirs[i] = path.Dir(name) + "/"
	}
	return strings.Join(slices.Compact(dirs), " ")
}

type searchArguments struct {
	Pattern string `json:"pattern" jsonschema:"in RE2 syntax; start it with (?i) to ignore case"`
	Path    string `json:"path,omitempty" jsonschema:"a file or folder; the top by default"`
	Glob    string `json:"glob,omitempty" jsonschema:"such as *.go"`
}

func (b *Box) search(ctx context.Context, in searchArguments, limit int) (string, error) {
	pattern, err := regexp.Compile(in.Pattern)
	if err != nil {
		return "", fmt.Errorf("%w; put a backslash before punctuation that stands for itself", err)
	}
	var out strings.Builder
	unread := 0
	err = b.walk(ctx, in.Path, in.Glob, func(name string, entry fs.DirEntry) bool {
		text, err := b.Text(name)
		if errors.Is(err, errTooLarge) {
			unread++
		}
		if err != nil || !entry.Type().IsRegular() {
			return true
		}
		number := 0
		for line := range strings.Lines(text) {
			line, number = strings.TrimSuffix(line, "\n"), number+1
			if !pattern.MatchString(line) {
				continue
			}
			match := fmt.Sprintf("%s:%d:%s\n", name, number, shorten(line, maxMatchBytes))
			if out.Len()+len(match) > limit {
				out.WriteString("[more lines match; narrow the pattern, the path or the glob]\n")
				return false
			}
			out.WriteString(match)
		}
		return true
	})
	if unread > 0 {
		fmt.Fprintf(&out, "[files too large to search: %d; use run_command with grep]\n", unread)
	}
	return cmp.Or(out.String(), "No line matches."), err
}
