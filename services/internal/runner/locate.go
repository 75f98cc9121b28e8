package runner

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

var (
	goTestName = regexp.MustCompile(`^(Test|Example|Fuzz)\w*`)
	parameters = regexp.MustCompile(`\[.*\]$`)
)

// Family returns the ID that a test shares with the other rows of its table.
func Family(test testreport.Test) string {
	if function, _, isSubtest := strings.Cut(test.Name, "/"); isSubtest && goTestName.MatchString(function) {
		test.Name = function
	} else {
		test.Name = varying.ReplaceAllString(parameters.ReplaceAllString(test.Name, ""), "")
	}
	return test.ID()
}

var varying = regexp.MustCompile(`[0-9a-f.:-]*\d[0-9a-f.:-]*`)

// DeclaredName returns the name that a test has in its file.
func DeclaredName(test testreport.Test) string {
	name := parameters.ReplaceAllString(test.Name, "")
	if function, _, _ := strings.Cut(name, "/"); goTestName.FindString(function) == function {
		return function
	}
	for _, separator := range []string{" > ", "::"} {
		if at := strings.LastIndex(name, separator); at >= 0 {
			return name[at+len(separator):]
		}
	}
	return name
}

var functionKeywords = map[string]string{".go": "func ", ".py": "def ", ".rs": "fn "}

// Declares reports whether a file with this content seems to declare the test.
func Declares(file, content string, test testreport.Test) bool {
	if keyword := functionKeywords[path.Ext(file)]; keyword != "" {
		return strings.Contains(content, keyword+DeclaredName(test)+"(")
	}
	return javaScript.MatchString(file) && strings.Contains(content, DeclaredName(test))
}

// PossibleFiles lists the workspace paths that a test's report may mean, likeliest first.
func PossibleFiles(test testreport.Test) []string {
	var files []string
	if strings.HasSuffix(test.File, "_test.go") {
		// Go prints a bare name, and the folder is some tail of the import path.
		for dirs := strings.Split(test.Suite, "/"); len(dirs) > 0; dirs = dirs[1:] {
			files = append(files, path.Join(path.Join(dirs...), path.Base(test.File)))
		}
	}
	files = append(files, test.File)
	if crate, root, ok := strings.Cut(test.Suite, " "); ok && strings.HasSuffix(root, ".rs") {
		files = append(files, path.Join(crate, root), path.Join("crates", crate, root), root)
	} else if !test.Declared {
		// JUnit's class name is a file, or a Python module with or without its classes.
		files = append(files, test.Suite)
		for parts := strings.Split(test.Suite, "."); len(parts) > 0; parts = parts[:len(parts)-1] {
			files = append(files, path.Join(parts...)+".py")
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !filepath.IsLocal(file) })
}
