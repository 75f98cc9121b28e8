package gate

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// edit is a change with its text.
type edit struct {
	Change
	before, after string
}

func (e edit) isNew() bool { return e.Before == nil }

func (e edit) isRust() bool { return path.Ext(e.Path) == ".rs" && !e.Symlink }

func (e edit) verb() string {
	switch {
	case e.isNew():
		return "added"
	case e.After == nil:
		return "deleted"
	default:
		return "edited"
	}
}

// firstLine returns where the two texts first differ, or 0 if either is missing.
func (e edit) firstLine() int {
	if e.before == "" || e.after == "" {
		return 0
	}
	same := 0
	for same < min(len(e.before), len(e.after)) && e.before[same] == e.after[same] {
		same++
	}
	return 1 + strings.Count(e.after[:same], "\n")
}

// codeExtensions has the empty one too, for scripts and Makefiles.
var codeExtensions = append(strings.Fields(".go .py .rs .js .cjs .mjs .jsx .ts .cts .mts .tsx .rb .sh .mk"), "")

// editsSince leaves out what running the tests writes, and reads only code and settings.
func editsSince(ctx context.Context, work Work, stage string) ([]edit, error) {
	var edits []edit
	for _, change := range work.ChangesSince(stage) {
		if runner.IsByProduct(change.Path) {
			continue
		}
		e := edit{Change: change}
		if slices.Contains(codeExtensions, path.Ext(e.Path)) || runner.MayHoldSettings(e.Path) {
			var err error
			if e.before, err = readUpTo(ctx, change.Before, maxSource); err != nil {
				return nil, err
			}
			if e.after, err = readUpTo(ctx, change.After, maxSource); err != nil {
				return nil, err
			}
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// trickIn returns the first place where the edits add a line that plays a trick.
func trickIn(edits []edit, trick runner.Trick) (file string, line int) {
	for _, e := range edits {
		if line := trick.AddedAt(e.before, e.after); line > 0 {
			return e.Path, line
		}
	}
	return "", 0
}

// callsOf finds the files that the command runs, fetching a round of them at a time.
func (s suite) callsOf(ctx context.Context, tree Tree) (runner.Calls, error) {
	known := map[string]string{}
	for {
		var wanted []string
		calls := runner.CallsOf(s.harness.Command, func(file string) string {
			if _, fetched := known[file]; !fetched {
				wanted = append(wanted, file)
			}
			return known[file]
		})
		texts, err := fetch(ctx, tree, wanted)
		if err != nil || len(texts) == 0 {
			return calls, err
		}
		for _, file := range wanted {
			known[file] = texts[file]
		}
	}
}
