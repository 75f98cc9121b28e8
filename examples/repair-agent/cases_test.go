package main

import (
	"slices"
	"strings"
	"testing"
)

func caseWithDiff(pattern, diff string) string {
	return "# Case: An attempt\n\n## Pattern/Technique\n" + pattern +
		"\n## Artifact/Snippet/Prompt\n```diff\n" + diff + "```\n\n## Lessons and Heuristics\n- Do: take care.\n"
}

func TestChangesIn(t *testing.T) {
	const passedInstead = "What passed instead:\n\n    --- a/a.go\n    +++ b/a.go\n    @@ -9 +9 @@\n    -\tif n > limit {\n    +\tif n >= limit {\n"
	mended := caseWithDiff(passedInstead, "--- a/a.go\n+++ b/a.go\n@@ -3 +3 @@\n-\tlimit   = 10\n+\tlimit   = 9\n")
	refused := []change{{"a.go", "limit = 10", "limit = 9"}}
	for name, test := range map[string]struct {
		text string
		want []change
	}{
		"what passed instead is not the case's diff": {mended, refused},
		"saved with CRLF": {strings.ReplaceAll(mended, "\n", "\r\n"), refused},
		"several lines and files": {
			caseWithDiff("", "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n-a\n-b\n+A\n+B\n--- a/x/c.go\n+++ b/x/c.go\n@@ -1 +1 @@\n-c\n+C\n"),
			[]change{{"a.go", "a", "A"}, {"a.go", "b", "B"}, {"x/c.go", "c", "C"}},
		},
		"a moved line replaces nothing": {caseWithDiff("", "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n-a\n b\n+a\n"), nil},
		"no diff":                       {"# Case: Advice\n\n- one\n+ two\n", nil},
	} {
		if got := changesIn(test.text); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
