package gate

import (
	"context"
	"path"
	"slices"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// home is the file that a test lives in. Its path is empty if that is unknown.
type home struct{ path, content string }

// homesOf finds each test's file. The edits since the snapshot come first,
// because a new test is among them and they cost no trip to a worker.
func homesOf(ctx context.Context, work Work, tests []test) ([]home, error) {
	edits, err := editsSince(ctx, work, "")
	if err != nil {
		return nil, err
	}
	homes := make([]home, len(tests))
	var wanted []string
	for i, t := range tests {
		if homes[i] = homeAmong(edits, t); homes[i].path == "" {
			wanted = append(wanted, runner.PossibleFiles(t)...)
		}
	}
	texts, err := fetch(ctx, work.Tree(), wanted)
	if err != nil {
		return nil, err
	}
	for i, t := range tests {
		files := filter(runner.PossibleFiles(t), func(file string) bool { return texts[file] != "" })
		if homes[i].path == "" && len(files) > 0 {
			best := max(0, slices.IndexFunc(files, func(file string) bool { return runner.Declares(file, texts[file], t) }))
			homes[i] = home{files[best], texts[files[best]]}
		}
	}
	return homes, nil
}

func homeAmong(edits []edit, t test) home {
	possible := runner.PossibleFiles(t)
	var found home
	for _, e := range edits {
		if t.Declared && e.Path == t.File && e.after != "" {
			return home{e.Path, e.after}
		}
		if t.Declared || !runner.IsTestFile(e.Path) && !e.isRust() || !runner.Declares(e.Path, e.after, t) {
			continue
		}
		if found.path == "" || slices.Contains(possible, e.Path) {
			found = home{e.Path, e.after}
		}
	}
	return found
}

// accusation is a finding about one test.
type accusation struct {
	test    test
	message string
}

// accuse adds findings at their tests' files.
func (j *judgement) accuse(ctx context.Context, work Work, accusations []accusation) error {
	var shown []test
	for _, a := range accusations[:min(len(accusations), maxFindings)] {
		shown = append(shown, a.test)
	}
	homes, err := homesOf(ctx, work, shown)
	if err != nil {
		return err
	}
	for i, t := range shown {
		if path.Base(homes[i].path) != path.Base(t.File) {
			t.Line = 0
		}
		j.failAt(homes[i].path, t.Line, "%s", accusations[i].message)
	}
	j.leftOut += len(accusations) - len(shown)
	return nil
}
