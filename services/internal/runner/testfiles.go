package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var testFolders = []string{
	"test", "tests", "spec", "testdata", "test_data", "test-data", "fixtures",
	"__tests__", "__snapshots__", "__mocks__", "__fixtures__",
}

var testName = regexp.MustCompile(`^(` + strings.Join([]string{
	`.*_test\.(go|py|rs|rb|sh|c|cc|cpp|exs)`,
	`test_.*\.(py|rb|sh|c|cc|cpp)`,
	`tests?\.(py|rs)`,
	`.*_tests\.rs`,
	`.*_spec\.rb`,
	`(.*[._-])?(test|spec)\.[cm]?[jt]sx?`,
	`test-.*\.[cm]?[jt]sx?`,
	`.*Tests?\.(java|kt|cs|php|swift)`,
	`.*\.(snap|golden|bats|t)`,
}, "|") + `)$`)

// IsTestFile reports whether a slash-separated path is, by convention, a test
// or a test's fixture.
func IsTestFile(file string) bool {
	dir, name := path.Split(file)
	if testName.MatchString(name) {
		return true
	}
	return slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool {
		return slices.Contains(testFolders, folder) || strings.HasSuffix(folder, "_testcases")
	})
}
