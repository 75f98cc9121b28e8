package evidence

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/itemlist"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// List returns a fan-out's items, or why it has none and which stage should mend that.
func List(ctx context.Context, blobs *blob.Store, state *loop.State, stage *loop.Stage) (*eventsv1.FannedOut, error) {
	items, err := itemsOf(ctx, work{blobs: blobs, state: state, stage: stage, gate: loop.FanVerdict})
	if err == nil {
		err = itemlist.Check(items, stage.Spec, state.Pipeline().GetAgents()[stage.Spec.GetAgent()], situation.Values(state, stage))
	}
	if unfit, ok := errors.AsType[*itemlist.UnfitError](err); ok {
		return &eventsv1.FannedOut{Failure: unfit.Why, BlamedStage: maker(state, stage)}, nil
	}
	return &eventsv1.FannedOut{Items: items}, err
}

func itemsOf(ctx context.Context, w work) ([]string, error) {
	source := w.stage.Spec.GetForEach()
	if name := source.GetInput(); name != "" {
		return itemlist.OfInput(ctx, w.blobs, w.stage.Spec, name, w.state.Request.GetInputs()[name])
	}
	path := source.GetFile()
	file, err := w.Tree().File(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, itemlist.Unfit("%s, the list of stage %s, is missing; a stage that it needs must write it, as a JSON array", path, w.stage.Spec.GetId())
	case err != nil:
		return nil, err
	case file.Size() > itemlist.MaxBytes:
		return nil, itemlist.TooLarge(path)
	}
	reader, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	return itemlist.Parse(w.stage.Spec, path, content)
}

// maker returns the last needed stage that wrote or declares a fan-out's list, or "".
func maker(state *loop.State, stage *loop.Stage) string {
	path := stage.Spec.GetForEach().GetFile()
	for _, earlier := range slices.Backward(state.Upstream(stage.Spec.GetId())) {
		wrote := slices.ContainsFunc(earlier.Work.GetFiles(), func(file *eventsv1.FileChange) bool { return file.GetPath() == path })
		if wrote || slices.ContainsFunc(declared(earlier.Spec), func(name string) bool { return loop.Within(path, name) }) {
			return earlier.Spec.GetId()
		}
	}
	return ""
}
