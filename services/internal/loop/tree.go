package loop

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Tree returns how a delivered stage's workspace differs from the snapshot, by path.
func (s *State) Tree(id string) []*eventsv1.FileChange {
	var layers [][]*eventsv1.FileChange
	for _, stage := range s.Upstream(id) {
		layers = append(layers, stage.Work.GetFiles())
	}
	work := s.Stage(id).Work
	return overlay(append(layers, work.GetMerged(), work.GetFiles()))
}

// Change returns what a loop whose stages have all passed has made, notes included.
func (s *State) Change() []*eventsv1.FileChange {
	last := s.Stages[s.graph.order[len(s.graph.order)-1]].Spec.GetId()
	if len(s.Upstream(last)) == len(s.Stages)-1 {
		return s.Tree(last)
	}
	var layers [][]*eventsv1.FileChange
	for _, i := range s.graph.order {
		layers = append(layers, s.Stages[i].Work.GetMerged(), s.Stages[i].Work.GetFiles())
	}
	return overlay(layers)
}

// SplitNotes parts files into those that may be applied and the stages' notes.
func (s *State) SplitNotes(all []*eventsv1.FileChange) (files, notes []*eventsv1.FileChange) {
	var declared []string
	inItems := map[string][]string{}
	for _, stage := range s.Stages {
		if stage.FansOut() {
			inItems[stage.Spec.GetId()] = stage.Spec.GetNotes()
		} else {
			declared = append(declared, stage.Spec.GetNotes()...)
		}
	}
	for _, file := range all {
		stage, rest, _ := strings.Cut(file.GetPath(), "/")
		index, path, _ := strings.Cut(rest, "/")
		if withinAny(file.GetPath(), declared) || strings.Trim(index, "0123456789") == "" && withinAny(path, inItems[stage]) {
			notes = append(notes, file)
		} else {
			files = append(files, file)
		}
	}
	return files, notes
}

func withinAny(path string, declared []string) bool {
	return slices.ContainsFunc(declared, func(one string) bool { return Within(path, one) })
}

// Within reports whether path is declared, or lies in it.
func Within(path, declared string) bool {
	rest, found := strings.CutPrefix(path, declared)
	return found && (rest == "" || rest[0] == '/')
}

// SameContent reports whether two sides of a change are the same file, or both absent.
func SameContent(a, b *eventsv1.Content) bool {
	return a.GetBlob().GetSha256() == b.GetBlob().GetSha256() && a.GetKind() == b.GetKind()
}

func overlay(layers [][]*eventsv1.FileChange) []*eventsv1.FileChange {
	net := map[string]*eventsv1.FileChange{}
	for _, layer := range layers {
		for _, file := range layer {
			if earlier, ok := net[file.GetPath()]; ok {
				file = &eventsv1.FileChange{Path: file.GetPath(), Before: earlier.GetBefore(), After: file.GetAfter()}
			}
			net[file.GetPath()] = file
		}
	}
	var files []*eventsv1.FileChange
	for _, path := range slices.Sorted(maps.Keys(net)) {
		if file := net[path]; !SameContent(file.GetBefore(), file.GetAfter()) {
			files = append(files, file)
		}
	}
	return files
}

// digest names a stage's tree by its parts, so that it costs no more than the
// stage's own files.
func (s *State) digest(stage *Stage) string {
	sum := sha256.New()
	fmt.Fprint(sum, s.base(stage))
	for _, file := range slices.Concat(stage.Work.GetMerged(), stage.Work.GetFiles()) {
		fmt.Fprintf(sum, "%q %d %s\n", file.GetPath(), file.GetAfter().GetKind(), file.GetAfter().GetBlob().GetSha256())
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// base names the files that a stage starts from.
func (s *State) base(stage *Stage) string {
	parts := []string{s.Request.GetSnapshot().GetTree()}
	for _, need := range stage.Spec.GetNeeds() {
		parts = append(parts, s.Stage(need).Digest)
	}
	return strings.Join(parts, "\n") + "\n"
}
