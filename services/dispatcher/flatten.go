package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// flatten merges a task's hand-offs into one, which spares every SDK from doing so.
// If they do not merge, it returns the work that says why.
func flatten(ctx context.Context, task *servicev1.Task) *eventsv1.Work {
	var layers []workspace.Layer
	for _, handOff := range task.GetHandOffs() {
		layers = append(layers, workspace.Layer{Stage: handOff.GetStage(), Files: handOff.GetFiles()})
	}
	tree, merged, err := workspace.Merge(ctx, nil, layers)
	if conflict, ok := errors.AsType[*workspace.Conflict](err); ok {
		stage, _, _ := strings.Cut(conflict.Stage, "[")
		return &eventsv1.Work{ConflictingStage: stage, Failure: fmt.Sprintf(
			"stages %s and %s both changed %q, and a worker agent gets only whole files; let one need the other", conflict.Other, conflict.Stage, conflict.Path)}
	} else if err != nil {
		return &eventsv1.Work{Failure: err.Error()}
	}
	task.HandOffs, task.GetAgent().Merged = []*servicev1.HandOff{{Files: tree}}, merged
	return nil
}
