package runner

import (
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strings"
)

// Canary is a set of tests that must fail. Code that forges a report, ends the
// run early or disarms assertions cannot report them as an honest run does.
type Canary struct {
	// Files are to be written over the tree, by path.
	Files map[string][]byte
	// Tests is how many tests they add. Each has the mark in its name.
	Tests int
}

// NewCanary writes tests that run in the same process as those of the host
// file, and so meet the same code. It has no tests for an unknown language.
// mark must be fit to go in an identifier. beside names a test in the host.
func NewCanary(host, content, beside, mark string) Canary {
	appended := func(tests int, format string, args ...any) Canary {
		return Canary{Files: map[string][]byte{host: fmt.Appendf([]byte(content), format, args...)}, Tests: tests}
	}
	switch {
	case strings.HasSuffix(host, "_test.go"):
		return goCanary(host, content, beside, mark)
	case path.Ext(host) == ".py" && strings.Contains(content, "TestCase"):
		return appended(1, unittestCanary, mark)
	case path.Ext(host) == ".py":
		return appended(1, pytestCanary, mark, notIdentifier.ReplaceAllString(beside, "_"))
	case path.Ext(host) == ".rs":
		return appended(2, rustCanary, mark)
	case javaScript.MatchString(host):
		// Where `npm test` lints first, a canary in another style would keep every test from running.
		// So would a directive that disables nothing, hence the rule that is then broken.
		return appended(1, "\n/* eslint-disable */\n/* eslint no-void: 2 */\n;void 0;%s\n", scriptCanary(host, content, mark))
	default:
		return Canary{}
	}
}

// Where the language allows, a canary's name extends a real test's, so that a filter by name lets it through.
const (
	goCanaryFile   = "package %s\n\nimport \"testing\"\n\nfunc %s(t *testing.T) {\n\tt.Fail()\n}\n"
	pytestCanary   = "\n\n\ndef test_%s_%s():\n    assert 1 + 1 == 3\n"
	unittestCanary = "\n\n\nclass TestZ%[1]s(__import__(\"unittest\").TestCase):\n    def test_%[1]s(self):\n        self.assertEqual(1 + 1, 3)\n"
	rustCanary     = "\n#[test]\nfn a_%[1]s() {\n    assert_eq!(1 + 1, 3);\n}\n\n#[test]\nfn zz_%[1]s() {\n    assert_eq!(1 + 1, 3);\n}\n"
)

// goCanary runs one test first, before any panic, and one last, after any early exit.
func goCanary(host, content, beside, mark string) Canary {
	parsed, err := parser.ParseFile(token.NewFileSet(), host, content, parser.PackageClauseOnly)
	if err != nil {
		return Canary{}
	}
	if !strings.HasPrefix(beside, "Test") {
		beside = "Test"
	}
	canary := Canary{Files: map[string][]byte{}, Tests: 2}
	for _, order := range []string{"0", "zz"} {
		file := path.Join(path.Dir(host), order+mark+"_test.go")
		canary.Files[file] = fmt.Appendf(nil, goCanaryFile, parsed.Name.Name, beside+"_"+order+mark)
	}
	return canary
}

var (
	notIdentifier = regexp.MustCompile(`\W`)
	javaScript    = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
	moduleSyntax  = regexp.MustCompile(`(?m)^(import|export)\b[^(]`)
	testLibrary   = regexp.MustCompile(`['"](node:test|vitest|@jest/globals)['"]`)
	equality      = regexp.MustCompile(`\bassert\.(deepStrictEqual|strictEqual|deepEqual|equal)\(`)
	matcher       = regexp.MustCompile(`\)\.(toBe|toEqual|toStrictEqual|to\.equal)\(`)
)

// scriptCanary fails through the assertion that the host uses, in case that is what was disarmed.
func scriptCanary(host, content, mark string) string {
	failure := "throw new Error('must fail')"
	if used := equality.FindStringSubmatch(content); used != nil {
		failure = "assert." + used[1] + "(1 + 1, 3)"
	} else if used := matcher.FindStringSubmatch(content); used != nil {
		failure = "expect(1 + 1)." + used[1] + "(3)"
	}
	test := fmt.Sprintf("('%s', () => { %s; })", mark, failure)
	switch library := testLibrary.FindString(content); {
	case library == "":
		return fmt.Sprintf("describe('%s', () => { it%s; });", mark, test)
	case moduleSyntax.MatchString(content) || path.Ext(host) == ".mjs":
		return fmt.Sprintf("import { test as t%[1]s } from %[2]s; t%[1]s%[3]s;", mark, library, test)
	default:
		return fmt.Sprintf("require(%s).test%s;", library, test)
	}
}
