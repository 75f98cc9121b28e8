package task

import (
	"context"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const maxReadBytes = 1 << 20

// agentRun is the agentkind.Task that an agent is lent.
type agentRun struct {
	*run
	// tree is what the earlier stages handed on.
	tree []*eventsv1.FileChange
	work *eventsv1.Work
}

func (r agentRun) Stage() string { return r.task.GetStage() }

func (r agentRun) Values() render.Values { return r.values() }

func (r agentRun) Read(ctx context.Context, path string) ([]byte, error) {
	i := slices.IndexFunc(r.tree, func(file *eventsv1.FileChange) bool { return file.GetPath() == path && file.GetAfter() != nil })
	if i < 0 || r.tree[i].GetAfter().GetBlob().GetSize() > maxReadBytes {
		return nil, &workspace.Refusal{Path: path, Cause: "was not handed on, or is over 1 MiB", Remedy: "have an earlier stage write it"}
	}
	return r.Blobs.Bytes(ctx, r.tree[i].GetAfter().GetBlob())
}

// HandOn needs no disk, unless there is a snapshot.
func (r agentRun) HandOn(ctx context.Context, rendered map[string][]byte) error {
	if r.task.GetSnapshot() != nil {
		return r.writeToProject(ctx, rendered)
	}
	for _, path := range slices.Sorted(maps.Keys(rendered)) {
		if !slices.ContainsFunc(r.declared(), func(declared string) bool { return loop.Within(path, declared) }) {
			continue
		}
		content, err := r.Blobs.PutBytes(ctx, rendered[path])
		if err != nil {
			return err
		}
		file := newFile(path, content)
		if i := slices.IndexFunc(r.tree, func(earlier *eventsv1.FileChange) bool { return earlier.GetPath() == path }); i >= 0 {
			file.Before = r.tree[i].GetAfter()
		}
		if !loop.SameContent(file.GetBefore(), file.GetAfter()) {
			r.work.Files = append(r.work.Files, file)
		}
	}
	return nil
}

func (r agentRun) writeToProject(ctx context.Context, rendered map[string][]byte) error {
	space, err := r.open(ctx, r.tree)
	if err != nil {
		return err
	}
	defer space.Close()
	for path, content := range rendered {
		if err := space.Write(path, content); err != nil {
			return err
		}
	}
	r.work.Files, err = space.Changes(ctx, r.declared())
	return err
}
