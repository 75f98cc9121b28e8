package auto

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// requireWork refuses a draft with a stage whose gates would pass with no work
// done. drafted is the loop as it would be with that draft.
func requireWork(ctx context.Context, blobs *blob.Store, drafted *loop.State) error {
	for i := range drafted.Stages {
		stage := &drafted.Stages[i]
		if stage.FansOut() {
			// Nobody would have seen how many agents it starts, and an empty list would pass.
			return refusedError{fmt.Errorf("stage %q has for_each, which only a person's pipeline may; do its items in one stage", stage.Spec.GetId())}
		}
		if demands, err := demandsWork(ctx, blobs, drafted, stage); err != nil {
			return err
		} else if !demands {
			return refusedError{fmt.Errorf("the gates of stage %q would pass with no work done, on the untouched workspace or on what earlier stages hand on; "+
				"give it a gate that fails until its own work is there, or drop the stage", stage.Spec.GetId())}
		}
	}
	return nil
}

func demandsWork(ctx context.Context, blobs *blob.Store, drafted *loop.State, stage *loop.Stage) (bool, error) {
	earlier := drafted.Upstream(stage.Spec.GetId())
	values := render.ValuesOf(drafted.Request.GetGoal(), drafted.Request.GetInputs())
	for _, spec := range stage.Spec.GetGates() {
		if !gate.Objective(spec) || slices.ContainsFunc(earlier, func(before *loop.Stage) bool { return proves(before.Spec, spec) }) {
			continue
		}
		// A gate that compares two runs of the suite needs them to differ.
		if gate.NeedsProject(spec) {
			return true, nil
		}
		built, err := gate.New(spec, values)
		if err != nil {
			return false, err
		}
		verdict, err := built.Judge(ctx, evidence.Of(blobs, drafted, stage, spec.GetKind()))
		if err != nil || !verdict.GetPassed() {
			return err == nil, err
		}
	}
	return false, nil
}

// proves reports whether the work of an earlier stage passes a gate already.
func proves(earlier *eventsv1.Stage, spec *eventsv1.Gate) bool {
	options := spec.GetOptions().GetFields()
	if path := options["path"].GetStringValue(); spec.GetKind() == "file" && len(options) == 1 {
		if slices.Contains(slices.Concat(earlier.GetOutputs(), earlier.GetNotes()), path) {
			return true
		}
	}
	return slices.ContainsFunc(earlier.GetGates(), func(passed *eventsv1.Gate) bool {
		return passed.GetKind() == spec.GetKind() && (gate.NeedsProject(spec) || implies(passed, spec))
	})
}

// implies reports whether spec asks nothing that passed does not.
func implies(passed, spec *eventsv1.Gate) bool {
	have, want := passed.GetOptions().GetFields(), spec.GetOptions().GetFields()
	for key, value := range want {
		if key != "timeout" && !proto.Equal(value, have[key]) {
			return false
		}
	}
	// Left out, this option still asks something.
	return (have["expect"].GetStringValue() == "fail") == (want["expect"].GetStringValue() == "fail")
}
