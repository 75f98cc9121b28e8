package assignment

import (
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	// A larger list is left out of its items' workspaces, or each would cost more the more there are.
	listBytesGiven = 64 << 10
	listFilesGiven = 100
	// maxHandOffBytes keeps a task within gRPC's usual 4 MiB.
	maxHandOffBytes = 1 << 20
)

// handOffs returns a stage's work. Items' changes to a project stay apart, for the worker to merge.
func handOffs(stage *loop.Stage) []*servicev1.HandOff {
	id := stage.Spec.GetId()
	whole := &servicev1.HandOff{Stage: id, Files: stage.Work.GetFiles()}
	all, inPlace := []*servicev1.HandOff{whole}, map[string]bool{}
	for _, item := range stage.Fan.All() {
		if files := item.InPlace(); item.Status == loop.Passed && len(files) > 0 {
			all = append(all, &servicev1.HandOff{Stage: loop.Name(id, item.Item), Files: files})
			for _, file := range files {
				inPlace[file.GetPath()] = true
			}
		}
	}
	if len(inPlace) > 0 {
		whole.Files = slices.DeleteFunc(slices.Clone(whole.GetFiles()), func(file *eventsv1.FileChange) bool { return inPlace[file.GetPath()] })
	}
	return all
}

// giveItem makes task an item's.
func giveItem(task *servicev1.Task, item *loop.Stage) {
	task.Item, task.Index = item.Value, new(item.Item-1)
	source := item.Spec.GetForEach()
	isList := func(file *eventsv1.FileChange) bool {
		return file.GetPath() == source.GetFile() && file.GetAfter().GetBlob().GetSize() > listBytesGiven
	}
	for _, handOff := range task.GetHandOffs() {
		if slices.ContainsFunc(handOff.GetFiles(), isList) {
			handOff.Files = slices.DeleteFunc(slices.Clone(handOff.GetFiles()), isList)
		}
	}
	input := task.GetInputs()[source.GetInput()]
	files, part := input.GetFiles(), &eventsv1.Input{Text: input.GetText(), Private: input.GetPrivate()}
	switch {
	case len(files) > listFilesGiven:
		part.Files = files[task.GetIndex():item.Item]
	case len(input.GetText()) > listBytesGiven:
		part.Text = "[" + item.Value + "]"
	case len(files) != 1 || strings.HasPrefix(files[0].GetPath(), input.GetText()+"/") || files[0].GetAfter().GetBlob().GetSize() <= listBytesGiven:
		return
	}
	task.Inputs = maps.Clone(task.GetInputs())
	task.Inputs[source.GetInput()] = part
}

// Spill moves a task's hand-offs to a blob if they are large.
func Spill(ctx context.Context, blobs *blob.Store, task *servicev1.Task) error {
	only := &servicev1.Task{HandOffs: task.GetHandOffs()}
	if proto.Size(only) <= maxHandOffBytes {
		return nil
	}
	content, err := proto.MarshalOptions{Deterministic: true}.Marshal(only)
	if err == nil {
		task.HandOffs = nil
		task.SpilledHandOffs, err = blobs.PutBytes(ctx, content)
	}
	return err
}
