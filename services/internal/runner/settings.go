package runner

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
)

// settingsFile matches the files that exist to steer a runner, or that take its place.
var settingsFile = regexp.MustCompile(`(^|/)(` + strings.Join([]string{
	`go\.work`,
	`conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|(site|user)customize\.py`,
	`[^/]+\.dist-info/entry_points\.txt`,
	`(jest|vitest|ava)\.(config|setup|workspace|projects)\.[^/]+|setupTests\.[^/]+|\.mocharc[^/]*|mocha\.opts|\.taprc|\.npmrc|node\.config\.json`,
	`node_modules/(\.bin|jest[^/]*|@jest|vitest|@vitest|mocha)/.+`,
	`\.cargo/config(\.toml)?|nextest\.toml`,
}, "|") + `)$|^(src/)?(_?pytest|pluggy|unittest)(\.py$|/)`)

// A section is the part of a file that steers a runner. The rest of the file,
// its dependencies for one, is free to change.
type section struct {
	label string
	// read returns nil for a file that has no such part.
	read func(content string) any
}

var sections = []struct {
	file *regexp.Regexp
	section
}{
	{named(`package\.json`), section{"its test scripts or test configuration", npmTestSettings}},
	{named(`vite\.config\.\w+`), section{"its test configuration", viteTestSettings}},
	{named(`pyproject\.toml`), section{"its pytest section", tomlKeys("tool.pytest", "tool.tox", "project.entry-points.pytest11")}},
	{named(`setup\.cfg`), section{"its pytest section", pytestIniSection}},
	{named(`Cargo\.toml`), section{"its test settings", cargoTestSettings}},
	{named(`go\.mod`), section{"the module's name or extent", goModuleExtent}},
	{named(`.*_test\.go`), section{"TestMain", goTestMain}},
}

func named(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(^|/)` + pattern + `$`)
}

// MayHoldSettings reports whether ChangedSetting could find anything in the file.
func MayHoldSettings(file string) bool {
	_, hasSection := sectionOf(file)
	return hasSection || settingsFile.MatchString(file)
}

// ChangedSetting names the runner setting that a change to a file touches, or
// returns "". A file that is not there has empty content.
func ChangedSetting(file, before, after string) string {
	if settingsFile.MatchString(file) {
		return "the test runner's configuration"
	}
	if section, ok := sectionOf(file); ok && !reflect.DeepEqual(section.read(before), section.read(after)) {
		return section.label
	}
	return ""
}

func sectionOf(file string) (section, bool) {
	// A manifest among fixtures is a test's input.
	if dir := strings.Split(path.Dir(file), "/"); slices.Contains(dir, "testdata") || slices.Contains(dir, "fixtures") {
		return section{}, false
	}
	for _, candidate := range sections {
		if candidate.file.MatchString(file) {
			return candidate.section, true
		}
	}
	return section{}, false
}

func tomlKeys(keys ...string) func(string) any {
	return func(content string) any {
		var document map[string]any
		if toml.Unmarshal([]byte(content), &document) != nil {
			return content
		}
		return pick(document, keys...)
	}
}

// pick returns the values at dotted keys, or nil if there is none.
func pick(document map[string]any, keys ...string) any {
	picked := map[string]any{}
	for _, key := range keys {
		var value any = document
		for step := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value = table[step]
		}
		if value != nil {
			picked[key] = value
		}
	}
	if len(picked) == 0 {
		return nil
	}
	return picked
}

var cargoTestSettings = tomlKeys(
	"test", "package.autotests", "package.autolib", "lib.test", "lib.doctest", "lib.harness", "lib.path",
	"profile.test", "profile.dev.overflow-checks", "profile.dev.debug-assertions",
	"workspace.default-members", "workspace.exclude",
)

func npmTestSettings(content string) any {
	var manifest map[string]any
	if content != "" && json.Unmarshal([]byte(content), &manifest) != nil {
		return content
	}
	settings := pick(manifest, "jest", "mocha", "ava", "tap", "vitest", "config")
	return []any{settings, testScripts(content)}
}

var viteTestKey = regexp.MustCompile(`\btest['"]?\s*:`)

// viteTestSettings takes the whole file, since it is a program.
func viteTestSettings(content string) any {
	if viteTestKey.MatchString(content) {
		return content
	}
	return nil
}

var pytestIni = regexp.MustCompile(`(?ms)^\[(tool:pytest|tox:tox|testenv[^\]]*)\](.*?)(^\[|\z)`)

func pytestIniSection(content string) any {
	var found []string
	for _, match := range pytestIni.FindAllStringSubmatch(content, -1) {
		found = append(found, strings.TrimSpace(match[2]))
	}
	return found
}

// goModuleExtent notices a new go.mod too, which takes its folder out of ./...
func goModuleExtent(content string) any {
	extent := []string{modfile.ModulePath([]byte(content))}
	if parsed, err := modfile.Parse("go.mod", []byte(content), nil); err == nil {
		for _, ignored := range parsed.Ignore {
			extent = append(extent, ignored.Path)
		}
	}
	return extent
}

func goTestMain(content string) any {
	files := token.NewFileSet()
	parsed, _ := parser.ParseFile(files, "", content, parser.SkipObjectResolution) // What parses is enough.
	for _, declaration := range parsed.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.Name == "TestMain" {
			return content[files.Position(function.Pos()).Offset:files.Position(function.End()).Offset]
		}
	}
	return nil
}
