package caseimport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// maxFileBytes is far more than any team writes, and stops a wrong path early.
const maxFileBytes = 64 << 20

var (
	markdown = []string{".md", ".markdown", ".mdx", ".mdc"}
	// A folder's own papers are imported only when they are named.
	papers     = []string{"readme", "license", "licence", "changelog", "contributing", "code_of_conduct", "index", "template", "_template"}
	toolsOwned = []string{".git", ".agentloop", ".loop-memory", "node_modules", "vendor", ".venv"}
)

// File is a file to import.
type File struct {
	path string
	// name is for a case's Source, so it is never absolute.
	name string
	// passed says why it is not read.
	passed string
}

// Find returns the files that paths name, and the Markdown in the folders that they name.
func Find(projectDir string, paths []string) ([]File, error) {
	var files []File
	for _, typed := range paths {
		info, err := os.Stat(typed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; name a file of lessons, or a folder of them", typed, errors.Unwrap(err))
		}
		root, err := filepath.Abs(typed)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, File{path: root, name: Name(projectDir, root, root)})
			continue
		}
		found, err := walk(projectDir, root)
		if err != nil {
			return nil, fmt.Errorf("%w; make it readable, or name the files", err)
		}
		if !slices.ContainsFunc(found, func(file File) bool { return file.passed == "" }) {
			return nil, fmt.Errorf("%s holds no Markdown file of lessons; name the files themselves", typed)
		}
		files = append(files, found...)
	}
	return files, nil
}

func walk(projectDir, root string) (files []File, err error) {
	others := 0
	// The slash makes it enter a root that is a link.
	err = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root+"/" {
			return err
		}
		name := strings.ToLower(entry.Name())
		file := File{path: path, name: Name(projectDir, root, path)}
		switch {
		case entry.IsDir() && slices.Contains(toolsOwned, name):
			file.passed = "a tool's own folder"
			files = append(files, file)
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case !slices.Contains(markdown, filepath.Ext(name)) || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#"):
			others++
			return nil
		case slices.Contains(papers, strings.TrimSuffix(name, filepath.Ext(name))):
			file.passed = "about the folder, to judge by its name; name it to import it"
		}
		files = append(files, file)
		return nil
	})
	if others > 0 {
		files = append(files, File{name: Name(projectDir, root, root), passed: progress.Count(others, "file") + " other than Markdown"})
	}
	return files, err
}

// Name gives an absolute path from the project or, outside it, from the root that was named.
func Name(projectDir, root, path string) string {
	name, err := filepath.Rel(projectDir, path)
	if err != nil || !filepath.IsLocal(name) {
		name, _ = filepath.Rel(filepath.Dir(root), path)
	}
	return strings.ToValidUTF8(filepath.ToSlash(name), "?")
}

// ReadFile returns a file's text, or a cause and a remedy.
func ReadFile(path string) (string, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file; name a Markdown file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("it cannot be read: %w; name a readable file", errors.Unwrap(err))
	}
	defer file.Close()
	return Read(file)
}

// Read is ReadFile for a stream.
func Read(from io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("it is over the limit of %s; split it", humanize.IBytes(maxFileBytes))
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return "", fmt.Errorf("it is %w; save it as Markdown in UTF-8", err)
	}
	return text, nil
}
