package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

const (
	adultReport = "`Adult(18)` returns false, want true"
	adultSource = `package people

const ofAge = 18

const unrelated = 1

func Adult(age int) bool {
	if age < 0 {
		return 1 > 2
	}
	return age > ofAge
}

func Unused() int { return unrelated + 1 }
`
)

// enterModule makes a module of one source file the current folder.
func enterModule(t *testing.T, source string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GOWORK", "off")
	write(t, "go.mod", "module example.com/people\n\ngo 1.22\n")
	write(t, "people.go", source)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustWork(t *testing.T, stage, goal string, cases ...givenCase) string {
	t.Helper()
	summary, err := work(t.Context(), task{Stage: stage, Goal: goal, Cases: cases})
	if err != nil {
		t.Fatalf("%s: %v", stage, err)
	}
	return summary
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is missing from:\n%s", want, text)
	}
}

func TestOnlyCodeThatTheTestDependsOnIsEdited(t *testing.T) {
	enterModule(t, adultSource)
	mustWork(t, "reproduce", adultReport)
	reported, _ := findExample(adultReport)
	found, err := findSuspects(t.Context(), reported)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, candidate := range found.edits {
		got = append(got, candidate.after)
	}
	const want = "const ofAge = 19; const ofAge = 17; if age <= 0 {; if age > 0 {; if age < 1 {; if age < -1 {; return age >= ofAge; return age < ofAge"
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("edits are %s\nwant %s", got, want)
	}
}

func TestCasesSteerTheFix(t *testing.T) {
	enterModule(t, adultSource)
	mustWork(t, "reproduce", adultReport)
	write(t, "refused.md", caseWithDiff("", "+++ b/people.go\n-const ofAge = 18\n+const ofAge = 17\n"))
	write(t, "proven.md", caseWithDiff("", "+++ b/people.go\n-\treturn age > ofAge\n+\treturn age >= ofAge\n"))
	lowered, inclusive := strings.Replace(adultSource, "= 18", "= 17", 1), strings.Replace(adultSource, "> ofAge", ">= ofAge", 1)

	for name, test := range map[string]struct {
		cases           []givenCase
		source, summary string
	}{
		"none":     {nil, lowered, "Tried 2 of 8"},
		"negative": {[]givenCase{{"CASE-1", "negative", "refused.md"}}, inclusive, "Skipped `const ofAge = 17` (people.go:3), refused in CASE-1"},
		"positive": {[]givenCase{{"CASE-2", "positive", "proven.md"}}, inclusive, "Tried 1 of 8"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, "people.go", adultSource)
			contains(t, mustWork(t, "fix", adultReport, test.cases...), test.summary)
			if got := read(t, "people.go"); got != test.source {
				t.Errorf("the fix left:\n%s\nwant:\n%s", got, test.source)
			}
		})
	}
}

func TestACrashIsLocatedFixedAndDescribed(t *testing.T) {
	const report = "`people.Last([]string{\"a\", \"b\"})` panics, want []string{\"b\"}"
	enterModule(t, "package people\n\nfunc Last(names []string) ([]string, error) {\n\treturn []string{names[len(names)+1]}, nil\n}\n")
	for _, stage := range []string{"reproduce", "root_cause", "fix", "document"} {
		mustWork(t, stage, report)
	}
	contains(t, read(t, rootCauseFile), "- people.go:4:")
	contains(t, read(t, "people.go"), "names[len(names)-1]")
	contains(t, read(t, summaryFile), "became `return []string{names[len(names)-1]}, nil`")
}

func TestWhatItCannotDoIsBlocked(t *testing.T) {
	const beyondOneEdit = "`Name()` returns \"Bob\", want \"Ann\""
	enterModule(t, "package people\n\nfunc Name() string { return \"Bob\"[0:] }\n")
	mustWork(t, "reproduce", beyondOneEdit)
	for _, test := range []struct{ stage, goal, reason string }{
		{"reproduce", "The name is wrong", "needs an example"},
		{"reproduce", "`Name()` should return \"Bob\"", "already returns"},
		{"reproduce", "`Age()` returns 1, want 2", "compiles in no package"},
		{"root_cause", beyondOneEdit, "none of 2 small edits"},
		{"fix", beyondOneEdit, "Tried 2 of 2"},
		{"translate", beyondOneEdit, "only the stages"},
	} {
		_, err := work(t.Context(), task{Stage: test.stage, Goal: test.goal})
		if reason, _ := errors.AsType[blockedError](err); !strings.Contains(string(reason), test.reason) {
			t.Errorf("%s of %q gave %v, want it blocked with %q", test.stage, test.goal, err, test.reason)
		}
	}
}
