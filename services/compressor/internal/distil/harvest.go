package distil

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// harvest returns a paragraph for each file that a passed and wanted stage asks to have kept.
func (d distiller) harvest(ctx context.Context, wanted func(stage string) bool) ([]string, error) {
	var paragraphs []string
	for i := range d.state.Stages {
		stage := &d.state.Stages[i]
		if len(stage.Spec.GetHarvest()) == 0 || !passed(stage) || !wanted(stage.Spec.GetId()) {
			continue
		}
		speaker := stage
		// The first item that passed speaks for a fan-out.
		for _, item := range stage.Fan.All() {
			if passed(item) {
				speaker = item
				break
			}
		}
		texts, err := d.harvestOf(ctx, d.state.Tree(stage.Spec.GetId()), speaker)
		if err != nil {
			return nil, err
		}
		for _, label := range slices.Sorted(maps.Keys(texts)) {
			gap := " "
			if opensBlock.MatchString(texts[label]) {
				gap = "\n\n"
			}
			paragraphs = append(paragraphs, "**"+d.words.label(label)+":**"+gap+withoutHeadings(texts[label]))
		}
	}
	return paragraphs, nil
}

// harvestOf returns, by label, the masked texts that a stage or an item left in its stage's tree.
func (d distiller) harvestOf(ctx context.Context, tree []*eventsv1.FileChange, unit *loop.Stage) (map[string]string, error) {
	texts := map[string]string{}
	for label, wanted := range unit.Spec.GetHarvest() {
		path, section := pipeline.SplitHarvest(wanted)
		if unit.Item > 0 {
			path = unit.PathOf(path)
		}
		index, found := slices.BinarySearchFunc(tree, path, func(file *eventsv1.FileChange, path string) int { return strings.Compare(file.GetPath(), path) })
		if !found {
			continue
		}
		text, err := situation.Head(ctx, d.blobs, tree[index].GetAfter().GetBlob(), readBytes)
		if err != nil {
			return nil, err
		}
		if text = d.block(sectionOf(text, section)); text != "" {
			texts[label] = text
		}
	}
	return texts, nil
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

var (
	heading = regexp.MustCompile(`(?m)^(#{1,6})[ \t\x{3000}]+(.*)$`)
	// opensBlock matches a table or a list, which Markdown reads only at a line's start.
	opensBlock = regexp.MustCompile(`^(?:\||[-*+] |1\. )`)
	footnote   = regexp.MustCompile(`(?m)^(\[\^[^\]\s]+\]):.*\n?`)
	paragraph  = regexp.MustCompile(`(?m)^[^#\s].*(\n.*\S.*)*`)
)

// sectionOf returns the text under the heading with one of some names, parted by
// |, or for "top" all to the end of the first paragraph. Failing that, it returns all.
func sectionOf(markdown, names string) string {
	if found := paragraph.FindStringIndex(markdown); names == "top" && found != nil {
		return markdown[:found[1]]
	}
	headings := heading.FindAllStringSubmatchIndex(markdown, -1)
	level := func(at []int) int { return at[3] - at[2] }
	for i, at := range headings {
		title := loosely(markdown[at[4]:at[5]])
		if names == "" || !slices.ContainsFunc(strings.Split(names, "|"), func(name string) bool { return loosely(name) == title }) {
			continue
		}
		if next := slices.IndexFunc(headings[i+1:], func(later []int) bool { return level(later) <= level(at) }); next >= 0 {
			return markdown[at[1]:headings[i+1+next][0]]
		}
		return withoutOthersFootnotes(markdown[at[1]:])
	}
	return markdown
}

// withoutOthersFootnotes drops those that lie under a file's last heading only because they end the file.
func withoutOthersFootnotes(section string) string {
	body := footnote.ReplaceAllString(section, "")
	return footnote.ReplaceAllStringFunc(section, func(line string) string {
		if strings.Contains(body, footnote.FindStringSubmatch(line)[1]) {
			return line
		}
		return ""
	})
}
