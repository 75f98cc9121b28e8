package situation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

// maxDiffBytes holds a few pages of Japanese with their footnotes, which the agent must write out again.
const maxDiffBytes = 16 << 10

// Feedback tells a stage or an item why it runs again. Its workspace will be fresh, so this
// is also its only sight of what it did last time.
func Feedback(ctx context.Context, blobs *blob.Store, state *loop.State, id string, failures []*loop.Failure, last *eventsv1.Work) (string, error) {
	var text strings.Builder
	quote := func(heading, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s\n    %s\n", heading, strings.ReplaceAll(body, "\n", "\n    "))
		}
	}
	for _, failure := range failures {
		if failure.Stage == id {
			fmt.Fprintf(&text, "\nYour attempt in cycle %d was refused:\n", failure.Cycle)
		} else {
			fmt.Fprintf(&text, "\nThe later stage %s failed in cycle %d on top of your work, so you are doing it again:\n", failure.Stage, failure.Cycle)
		}
		for _, finding := range Findings(failure) {
			fmt.Fprintf(&text, "- %s\n", finding)
		}
		output, err := Output(ctx, blobs, failure)
		if err != nil {
			return "", err
		}
		quote("The output:", output)
		if other := state.Stage(failure.Work.GetConflictingStage()); other != nil && other.Spec.GetId() == id {
			for _, sibling := range state.Upstream(failure.Stage) {
				diff, err := patch.Excerpt(ctx, blobs, sharedPaths(sibling, other), maxDiffBytes)
				if err != nil {
					return "", err
				}
				quote(fmt.Sprintf("What stage %s does to the same files:", sibling.Spec.GetId()), diff)
			}
		}
	}
	diff, err := patch.Excerpt(ctx, blobs, last.GetFiles(), maxDiffBytes)
	quote("What you changed last time, none of which is in your workspace now:", diff)
	return strings.TrimSpace(text.String()), err
}

// sharedPaths returns the changes of sibling to files that stage changed too.
func sharedPaths(sibling, stage *loop.Stage) []*eventsv1.FileChange {
	if sibling == stage {
		return nil
	}
	changed := map[string]bool{}
	for _, file := range stage.Work.GetFiles() {
		changed[file.GetPath()] = true
	}
	return slices.DeleteFunc(slices.Clone(sibling.Work.GetFiles()), func(file *eventsv1.FileChange) bool { return !changed[file.GetPath()] })
}
