package distil

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// More is read than is kept, so that masking sees whole values.
const readBytes = 64 << 10

// essence returns the files that carry the point of a change: not its notes,
// documents or tests, unless it has nothing else.
func (d distiller) essence(all []*eventsv1.FileChange) []*eventsv1.FileChange {
	files, notes := d.state.SplitNotes(all)
	if len(files) == 0 {
		return notes
	}
	if d.state.Request.GetSnapshot() == nil {
		return files
	}
	for _, aside := range []func(string) bool{isDocument, gate.IsTestFile} {
		if rest := slices.DeleteFunc(slices.Clone(files), func(file *eventsv1.FileChange) bool { return aside(file.GetPath()) }); len(rest) > 0 {
			files = rest
		}
	}
	return files
}

func isDocument(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name)) || strings.HasPrefix(name, "changelog") || strings.HasPrefix(file, "docs/")
}

// artifact shows a change to a project as a diff, and other work by its last file.
func (d distiller) artifact(ctx context.Context, files []*eventsv1.FileChange) (text, language string, err error) {
	if len(files) == 0 {
		return "", "", nil
	}
	if d.state.Request.GetSnapshot() != nil {
		diff, err := patch.Excerpt(ctx, d.blobs, files, readBytes)
		return d.block(diff), "diff", err
	}
	file := d.lastMade(files)
	text, err = situation.Head(ctx, d.blobs, file.GetAfter().GetBlob(), readBytes)
	return d.block(text), strings.TrimPrefix(path.Ext(file.GetPath()), "."), err
}

// lastMade returns the file that the latest stage declares: the result, not a draft.
func (d distiller) lastMade(files []*eventsv1.FileChange) *eventsv1.FileChange {
	for _, stage := range slices.Backward(d.state.Stages) {
		for _, file := range files {
			if slices.Contains(stage.Spec.GetOutputs(), file.GetPath()) {
				return file
			}
		}
	}
	return files[0]
}

func names(files []*eventsv1.FileChange) string {
	const kept = 3
	var paths []string
	for _, file := range files[:min(len(files), kept)] {
		paths = append(paths, file.GetPath())
	}
	if len(files) > kept {
		paths = append(paths, "…")
	}
	return strings.Join(paths, ", ")
}
