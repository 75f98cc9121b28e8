package loop

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// FanVerdict is the gate named by the verdict on a fan-out as a whole.
const FanVerdict = "for_each"

const (
	failuresNamed = 20
	lessonsKept   = 5
)

// SumUp returns the verdict on a fan-out, given those on its refused items by index.
func SumUp(spec *eventsv1.Stage, total int, refused map[int][]*eventsv1.Verdict) *eventsv1.Verdict {
	tolerated := tolerance(spec, total)
	verdict := &eventsv1.Verdict{Gate: FanVerdict, Passed: len(refused) <= tolerated, Details: &structpb.Struct{Fields: map[string]*structpb.Value{}}}
	for name, count := range map[string]int{"total": total, "completed": total - len(refused), "failed": len(refused), "tolerated": tolerated} {
		verdict.Details.Fields[name] = structpb.NewNumberValue(float64(count))
	}
	if len(refused) > 0 {
		verdict.Findings = []*eventsv1.Finding{{Message: fmt.Sprintf("%d of %d items failed, where %d may", len(refused), total, tolerated)}}
	}
	for _, index := range slices.Sorted(maps.Keys(refused))[:min(len(refused), failuresNamed)] {
		gate, finding := firstRefusal(refused[index])
		verdict.Findings = append(verdict.Findings, &eventsv1.Finding{
			Message: fmt.Sprintf("item %d, %s: %s", index, gate, finding.GetMessage()), Path: finding.GetPath(), Line: finding.GetLine(),
		})
	}
	return verdict
}

// SumsUp reports whether the failure only counts those of a fan-out's items.
func (f *Failure) SumsUp() bool {
	return len(f.Verdicts) == 1 && f.Verdicts[0].GetGate() == FanVerdict && f.Work.GetFailure() == ""
}

// gather makes the passed items' work their stage's.
func (s *State) gather(stage *Stage) {
	work, handedOn := &eventsv1.Work{}, s.handedTo(stage)
	var layers [][]*eventsv1.FileChange
	for _, item := range stage.Fan.All() {
		s.Secrets = append(s.Secrets, item.own.Secrets...)
		if item.Status != Passed {
			continue
		}
		work.Merged = item.Work.GetMerged()
		layers = append(layers, item.moved(handedOn), item.InPlace())
		for _, lesson := range item.Work.GetLessons() {
			known := slices.ContainsFunc(work.GetLessons(), func(other *eventsv1.Lesson) bool { return other.GetTitle() == lesson.GetTitle() })
			if !known && len(work.GetLessons()) < lessonsKept {
				work.Lessons = append(work.Lessons, lesson)
			}
		}
	}
	work.Files = overlay(layers)
	stage.Work, stage.Digest, stage.Delivered = work, stage.Fan.digest(), s.Seq
	stage.Attempts++
}

// handedTo returns those of a stage's outputs and notes that it starts with.
func (s *State) handedTo(stage *Stage) []*eventsv1.FileChange {
	var layers [][]*eventsv1.FileChange
	for _, earlier := range s.Upstream(stage.Spec.GetId()) {
		layers = append(layers, earlier.Work.GetFiles())
	}
	return slices.DeleteFunc(overlay(layers), func(file *eventsv1.FileChange) bool { return !stage.declares(file.GetPath()) })
}

func (s *Stage) declares(path string) bool {
	return withinAny(path, s.Spec.GetOutputs()) || withinAny(path, s.Spec.GetNotes())
}

// moved returns an item's outputs and notes, changed or not, where later stages find them.
func (s *Stage) moved(handedOn []*eventsv1.FileChange) []*eventsv1.FileChange {
	var files []*eventsv1.FileChange
	for _, file := range slices.Concat(handedOn, s.Work.GetFiles()) {
		if s.declares(file.GetPath()) {
			files = append(files, &eventsv1.FileChange{Path: s.PathOf(file.GetPath()), After: file.GetAfter()})
		}
	}
	return files
}

// PathOf returns where later stages find a file that an item has changed.
func (s *Stage) PathOf(path string) string {
	if !s.declares(path) {
		return path
	}
	return fmt.Sprintf("%s/%d/%s", s.Spec.GetId(), s.Item-1, path)
}

// InPlace returns an item's changes to the project, but for its outputs and notes.
func (s *Stage) InPlace() []*eventsv1.FileChange {
	return slices.DeleteFunc(slices.Clone(s.Work.GetFiles()), func(file *eventsv1.FileChange) bool { return s.declares(file.GetPath()) })
}

func (f *Fan) digest() string {
	sum := sha256.New()
	fmt.Fprint(sum, f.base)
	for index, item := range f.All() {
		if item.Status == Passed {
			fmt.Fprintf(sum, "%d %s\n", index, item.Digest)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
