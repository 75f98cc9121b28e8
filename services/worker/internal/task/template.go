package task

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// templateAgent renders files. Without a snapshot it needs no disk.
func (r *run) templateAgent(ctx context.Context, agent *eventsv1.TemplateAgent, tree []*eventsv1.FileChange, work *eventsv1.Work) error {
	paths := slices.Sorted(maps.Keys(agent.GetFiles()))
	rendered := make(map[string][]byte, len(paths))
	for _, path := range paths {
		text, err := r.values().Text(agent.GetFiles()[path])
		if err != nil {
			return fmt.Errorf("the template of %s: %w", path, err)
		}
		rendered[path] = []byte(text)
	}
	return r.handOn(ctx, rendered, tree, work)
}

// handOn makes files the stage's work.
func (r *run) handOn(ctx context.Context, rendered map[string][]byte, tree []*eventsv1.FileChange, work *eventsv1.Work) error {
	if r.task.GetSnapshot() != nil {
		return r.writeToProject(ctx, rendered, tree, work)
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
		if i := slices.IndexFunc(tree, func(earlier *eventsv1.FileChange) bool { return earlier.GetPath() == path }); i >= 0 {
			file.Before = tree[i].GetAfter()
		}
		if !loop.SameContent(file.GetBefore(), file.GetAfter()) {
			work.Files = append(work.Files, file)
		}
	}
	return nil
}

func (r *run) writeToProject(ctx context.Context, rendered map[string][]byte, tree []*eventsv1.FileChange, work *eventsv1.Work) error {
	space, err := r.open(ctx, tree)
	if err != nil {
		return err
	}
	defer space.Close()
	for path, content := range rendered {
		if err := space.Write(path, content); err != nil {
			return err
		}
	}
	work.Files, err = space.Changes(ctx, r.declared())
	return err
}
