package gate

import (
	"context"
	"path"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// testFiles tells tests from source: by convention, or by a runner having found tests in the file.
type testFiles map[string]bool

func testFilesOf(runs ...*suiteRun) testFiles {
	files := testFiles{}
	for _, run := range runs {
		for _, t := range run.tests {
			if t.Declared {
				files[t.File] = true
			}
		}
	}
	return files
}

func (f testFiles) has(e edit) bool {
	// Vitest can run tests that are written inside the source.
	return runner.IsTestFile(e.Path) || f[e.Path] && !strings.Contains(e.before, "import.meta.vitest")
}

// refuseSettings adds a finding for each change to how the tests are run, and
// returns the other edits. A file that the command calls is spared if mayChange says so.
func (s suite) refuseSettings(ctx context.Context, j *judgement, work Work, edits []edit, mayChange func(edit) bool) ([]edit, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	calls, err := s.callsOf(ctx, work.Snapshot())
	if err != nil {
		return nil, err
	}
	var others []edit
	for _, e := range edits {
		const remedy = "put it back, since narrowing or steering the test runner proves nothing"
		if setting := runner.ChangedSetting(e.Path, e.before, e.after); setting != "" {
			j.failAt(e.Path, e.firstLine(), "a runner setting changed: %s was %s, which changes %s; %s", e.Path, e.verb(), setting, remedy)
		} else if calls.Has(e.Path) && !mayChange(e) {
			j.failAt(e.Path, e.firstLine(), "a runner setting changed: %s was %s, and %s runs it; %s", e.Path, e.verb(), s.name(), remedy)
		} else {
			others = append(others, e)
		}
	}
	return others, nil
}

// refuseTestEdits adds a finding for each change to a test, and returns the new test files that it allows.
func refuseTestEdits(j *judgement, edits []edit, tests testFiles, mayAdd bool) (added []edit) {
	const remedy = "put it back, and change only the code under test"
	for _, e := range edits {
		// Jest puts these in the place of real modules, for old tests too.
		replacesModule := strings.Contains("/"+path.Dir(e.Path)+"/", "/__mocks__/")
		switch skip := runner.Skip.AddedAt(e.before, e.after); {
		case !tests.has(e):
			if e.isRust() {
				refuseInlineTestEdits(j, e, mayAdd)
			}
		case e.isNew() && mayAdd && !replacesModule:
			added = append(added, e)
		case e.isNew():
			j.failAt(e.Path, 0, "the test file %s was added, but this stage may not add it; remove it, and change only the code under test", e.Path)
		case skip > 0:
			j.failAt(e.Path, skip, "the test file %s was edited to skip or exclude a test; %s", e.Path, remedy)
		default:
			j.failAt(e.Path, e.firstLine(), "the test file %s was %s; %s", e.Path, e.verb(), remedy)
		}
	}
	return added
}

func refuseInlineTestEdits(j *judgement, e edit, mayAdd bool) {
	switch edited, added := runner.ParseRust(e.after).CompareTests(runner.ParseRust(e.before)); {
	case edited:
		j.failAt(e.Path, 0, "a test inside %s was edited or deleted; put its #[cfg(test)] code and doc examples back, and change only the code under test", e.Path)
	case added && !mayAdd:
		j.failAt(e.Path, 0, "a test was added inside %s, but this stage may not add one; remove it, and change only the code under test", e.Path)
	}
}

// refuseSourceEdits adds a finding for each change that is not to a test or a fixture.
func refuseSourceEdits(j *judgement, edits []edit, tests testFiles) {
	for _, e := range edits {
		if tests.has(e) || e.isRust() && runner.ParseRust(e.before).Source == runner.ParseRust(e.after).Source {
			continue
		}
		j.failAt(e.Path, e.firstLine(), "%s was %s, but this stage may change only tests and their fixtures; put it back, and show the bug in the code as it is", e.Path, e.verb())
	}
}
