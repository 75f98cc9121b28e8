// Package runner knows the test runners of Go, Python, JavaScript and Rust:
// how to find a project's test command, how to make it report each test, which
// files steer it, and how to write a test for it that must fail.
package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Detect returns the command that runs the tests of the project in dir. Where
// several languages share a folder, Go comes first, then Rust, Python with
// tests, and npm.
func Detect(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	project := folder{os.DirFS(dir)}
	// A failed vet check would stop a package's tests, and old code trips new checks.
	const goTest = "go test -vet=off"
	switch nodeTests := nodeCommand(project); {
	case project.has("go.work"):
		return goTest + " " + strings.Join(goWorkPatterns(project.text("go.work")), " "), nil
	case project.has("go.mod"):
		return goTest + " ./...", nil
	case project.has("Cargo.toml"):
		if strings.Contains(project.text("Cargo.toml"), "[workspace") {
			return "cargo test --workspace", nil
		}
		return "cargo test", nil
	case project.has("pytest.ini", "conftest.py", "test_*.py", "*_test.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py"):
		return pytestCommand(dir, project), nil
	case nodeTests != "":
		return nodeTests, nil
	case project.has("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements*.txt", "*/test_*.py", "*/*/test_*.py", "*.py"):
		return pytestCommand(dir, project), nil
	case project.has("*.go"):
		return "GO111MODULE=off " + goTest + " ./...", nil
	case project.has("package.json"):
		return "", errors.New("package.json has no test script")
	case makeTestRule.MatchString(project.text("Makefile")):
		return "make test", nil
	default:
		return "", errors.New("found no Go, pytest, npm or cargo project here, so the test command is unknown")
	}
}

var makeTestRule = regexp.MustCompile(`(?m)^test\s*:`)

// goWorkPatterns lists the modules, because ./... does not cross into them.
func goWorkPatterns(goWork string) []string {
	var patterns []string
	if work, err := modfile.ParseWork("go.work", []byte(goWork), nil); err == nil {
		for _, use := range work.Use {
			if filepath.IsLocal(use.Path) {
				patterns = append(patterns, shellWord("./"+path.Join(use.Path, "...")))
			}
		}
	}
	if len(patterns) == 0 {
		return []string{"./..."}
	}
	return patterns
}

func pytestCommand(dir string, project folder) string {
	python := "python3"
	for _, candidate := range []string{"venv/bin/python", ".venv/bin/python"} {
		if project.has(candidate) {
			// Workspaces leave ignored folders out, so the path is absolute.
			// On PATH, it also lends tests its console scripts.
			python = fmt.Sprintf(`PATH=%s:"$PATH" python`, shellWord(filepath.Join(dir, path.Dir(candidate))))
		}
	}
	command := python + " -m pytest"
	if project.has("src/*.py", "src/*/*.py", "src/*/*/*.py") && !project.has("src/__init__.py") {
		// An editable install points at the original folder; the copy must come first.
		return fmt.Sprintf(`PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}" %s`, command)
	}
	return command
}

var plainWord = regexp.MustCompile(`^[\w./+@:=-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

type folder struct{ files fs.FS }

func (f folder) has(globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := fs.Glob(f.files, glob) // The globs are constants.
		return len(matches) > 0
	})
}

// text is empty for a file that cannot be read.
func (f folder) text(name string) string {
	content, _ := fs.ReadFile(f.files, name)
	return string(content)
}
