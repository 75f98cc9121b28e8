package task

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/worker/internal/conversation"
)

const maxSummaryBytes = 2000

// soleOutput returns the one file that the stage declares, or "".
func (m *modelRun) soleOutput() string {
	declared := m.declared()
	if len(declared) != 1 || strings.HasSuffix(declared[0], "/") {
		return ""
	}
	if info, err := os.Lstat(filepath.Join(m.space.Dir(), declared[0])); err == nil && info.IsDir() {
		return ""
	}
	return path.Clean(declared[0])
}

func (m *modelRun) has(name string) bool { return exists(filepath.Join(m.space.Dir(), name)) }

// answerIsOutput reports whether the model wrote no file and means its answer
// to be one. A model that can edit, and leaves the output as it is, means that.
func (m *modelRun) answerIsOutput(ctx context.Context, ending conversation.Ending) bool {
	output := m.soleOutput()
	if output == "" || ending.Answer == "" || !ending.UsedTools {
		return output != "" && ending.Answer != ""
	}
	if m.tools.Wrote() || m.has(output) {
		return false
	}
	changes, err := m.space.Changes(ctx, m.declared())
	return err == nil && len(changes) == 0
}

// remind spares a cycle when a model stops short of its declared files.
func (m *modelRun) remind(ctx context.Context, ending conversation.Ending) string {
	var account eventsv1.Work
	m.readResult(m.space, &account)
	missing := slices.DeleteFunc(m.declared(), m.has)
	switch {
	case account.GetBlocked() != "" || m.answerIsOutput(ctx, ending):
		return ""
	case len(missing) > 0:
		return fmt.Sprintf("You have not written %s. Use write_file, then finish.", strings.Join(missing, ", "))
	case ending.Answer == "" && !ending.UsedTools:
		return "Your answer was empty. Do the task."
	}
	return ""
}

// handIn gathers the files, after writing the answer to the one that it stands for.
func (m *modelRun) handIn(ctx context.Context, ending conversation.Ending, work *eventsv1.Work) (err error) {
	excerpt := plaintext.Excerpt{Limit: maxSummaryBytes}
	excerpt.Add(ending.Answer)
	summary := excerpt.String()
	switch output := m.soleOutput(); {
	case work.GetFailure() != "" || work.GetBlocked() != "":
	case ending.Answer == "" && !ending.UsedTools:
		work.Failure = "the model's answer was empty; reword the stage's prompt, or use another model"
	case !m.answerIsOutput(ctx, ending):
		if !ending.UsedTools {
			fmt.Fprintln(m.log, "agentloop: the model called no tool, and its answer can stand only for a stage's sole output, so nothing has changed")
		}
	case echoesPrompt(ending.Answer):
		work.Failure = "the model's answer repeats its instructions instead of doing the task; write only the file's content, or use a stronger model"
	case m.unseen[output]:
		work.Failure = fmt.Sprintf("the model called no tool, and %s could not be shown to it whole, so its answer cannot replace it; "+
			"use a model that calls tools, or one with a larger context", output)
	default:
		fmt.Fprintf(m.log, "agentloop: the answer becomes %s\n", output)
		summary = "Answered with the whole of " + output + "."
		if err := m.tools.Write(output, conversation.Content(ending.Answer, output)); err != nil {
			work.Failure = "the model's answer could not be saved: " + err.Error()
		}
	}
	work.Summary = cmp.Or(work.GetSummary(), summary)
	// Even a failed attempt's files are kept: the next attempt is shown them.
	work.Files, err = m.space.Changes(ctx, m.declared())
	return err
}

// promptMarks are the engine's own words. A stage's prompt may rightly be quoted, but these never together.
var promptMarks = []string{"# Your task", "# How your work is judged", "Gates will check", "Now write the whole content of"}

// echoesPrompt catches a small model's copy of its prompt, which is long and plain enough to pass simple gates.
func echoesPrompt(answer string) bool {
	return len(slices.DeleteFunc(slices.Clone(promptMarks), func(mark string) bool { return !strings.Contains(answer, mark) })) >= 2
}
