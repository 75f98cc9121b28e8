package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var testFolders = []string{
	"test", "tests", "testdata", "test_data", "test-data", "fixtures",
	"__tests__", "__snapshots__", "__mocks__", "__fixtures__",
}

var testName = regexp.MustCompile(`^(` + strings.Join([]string{
	`.*_test\.(go|py|rs|rb|sh|c|cc|cpp|exs)`,
	`test_.*\.(py|rb|sh|c|cc|cpp)`,
	`tests?\.(py|rs|sh)`,
	`.*_tests\.rs`,
	`.*_spec\.rb`,
	`(.*[._-]test|.*[._-]spec|tests?|test-.*)\.[cm]?[jt]sx?`,
	`.*Tests?\.(java|kt|cs|php|swift)`,
	`.*\.(snap|golden|bats|t)`,
}, "|") + `)$`)

// IsTestFile reports whether a slash-separated path is, by convention, a test
// or a test's fixture.
func IsTestFile(file string) bool {
	dir, name := path.Split(file)
	if IsByProduct(file) {
		return false
	}
	// In these languages a folder named spec holds a specification's code.
	specIsSource := slices.Contains([]string{".go", ".py", ".rs"}, path.Ext(name))
	return testName.MatchString(name) || slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool {
		return slices.Contains(testFolders, folder) || strings.HasSuffix(folder, "_testcases") || folder == "spec" && !specIsSource
	})
}

var byProduct = regexp.MustCompile(`(^|/)(__pycache__|\.pytest_cache|\.hypothesis|\.nyc_output|node_modules/\.(cache|vite))/` +
	`|^target/(debug/|tmp/|CACHEDIR\.TAG$|\.rustc_info\.json$|\.rustdoc_fingerprint\.json$)` +
	`|^(Cargo\.lock|\.coverage)$`)

// IsByProduct reports whether merely running the tests writes the file. A
// project that does not ignore such files hands them on with every stage.
func IsByProduct(file string) bool {
	return byProduct.MatchString(file)
}
