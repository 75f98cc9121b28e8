package distil

import (
	"context"
	"maps"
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

// harvest returns a paragraph for each file that a passed stage asks to have kept.
func (d distiller) harvest(ctx context.Context) ([]string, error) {
	var paragraphs []string
	for i := range d.state.Stages {
		stage := &d.state.Stages[i]
		wanted := stage.Spec.GetHarvest()
		if len(wanted) == 0 || !passed(stage) {
			continue
		}
		tree := d.state.Tree(stage.Spec.GetId())
		for _, label := range slices.Sorted(maps.Keys(wanted)) {
			index := slices.IndexFunc(tree, func(file *eventsv1.FileChange) bool { return file.GetPath() == wanted[label] })
			if index < 0 {
				continue
			}
			text, err := situation.Head(ctx, d.blobs, tree[index].GetAfter().GetBlob(), readBytes)
			if err != nil {
				return nil, err
			}
			if text = d.block(withoutHeadings(text)); text != "" {
				paragraphs = append(paragraphs, "**"+d.words.label(label)+":** "+text)
			}
		}
	}
	return paragraphs, nil
}

// withoutHeadings turns a note's headings into plain lines, so that it reads as
// part of the case.
func withoutHeadings(markdown string) string {
	var out strings.Builder
	for line := range strings.Lines(markdown) {
		if rest := strings.TrimLeft(line, "#"); rest != line && strings.HasPrefix(rest, " ") {
			line = rest[1:]
		}
		out.WriteString(line)
	}
	return out.String()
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
