package caselint

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Path checks a file, or the files under a folder. memoryDir, which is absolute,
// is the project's: a file under it is also checked for its place.
func (l *Linter) Path(memoryDir, root string) {
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		l.file(locate(memoryDir, root), root)
		return
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		l.report(locate(memoryDir, root), true, "it cannot be read: "+errors.Unwrap(err).Error(), "make it readable")
	}
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(root, entry.Name())
		at := locate(memoryDir, file)
		switch isFolder := entry.IsDir() || slices.Contains(casefile.Folders(), at.File); {
		case isFolder && name != ".git":
			l.Path(memoryDir, file)
		case casefile.IsCaseName(name) && (!strings.EqualFold(name, "readme.md") || casefile.TypeAt(file) != 0):
			l.file(at, file)
		case at.Inside && !strings.HasPrefix(name, ".") && slices.Contains([]string{"", ".txt", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name))):
			l.file(at, file)
		}
	}
}

func locate(memoryDir, file string) Finding {
	absolute, _ := filepath.Abs(file)
	if inside, err := filepath.Rel(memoryDir, absolute); err == nil && filepath.IsLocal(inside) {
		return Finding{File: filepath.ToSlash(inside), Inside: true}
	}
	return Finding{File: file}
}

func (l *Linter) file(at Finding, file string) {
	if err := casefile.CheckPath(at.File); at.Inside && err != nil {
		l.Checked++
		cause, remedy, _ := strings.Cut(err.Error(), "; ")
		l.report(at, false, "it is not read: "+cause, remedy)
		return
	}
	content, err := l.read(file)
	if err != nil {
		l.Checked++
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		l.report(at, true, "it cannot be read: "+err.Error(), "make it a readable file, or remove it")
		return
	}
	l.check(at, content)
}

func (l *Linter) read(path string) ([]byte, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, l.MaxCaseBytes+1))
}
