package loop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestATreeIsTheNetChangeOfAStageAndThoseItNeeds(t *testing.T) {
	d := play(t, "submit a b c:a,b aside", "learn", "plan")
	for _, step := range []struct {
		stage string
		work  *eventsv1.Work
	}{
		{"a", &eventsv1.Work{Files: []*eventsv1.FileChange{file("both", "0", "a"), file("temporary", "", "a"), file("undone", "0", "a")}}},
		{"b", &eventsv1.Work{Files: []*eventsv1.FileChange{file("both", "0", "b"), file("deleted", "0", "")}}},
		{"aside", &eventsv1.Work{Files: []*eventsv1.FileChange{file("other", "", "x")}}},
		{"c", &eventsv1.Work{
			Merged: []*eventsv1.FileChange{file("both", "0", "ab")},
			Files:  []*eventsv1.FileChange{file("temporary", "a", ""), file("undone", "a", "0")},
		}},
	} {
		task := d.stepOf(step.stage)
		_, startErr := d.decide(Start{task.ID, task.Woken, "worker"})
		_, deliverErr := d.decide(Deliver{task.ID, 1, step.work})
		if _, err := d.decide(d.verdictOn(d.stepOf(step.stage), true)); err != nil {
			t.Fatal(startErr, deliverErr, err)
		}
	}
	spell := func(files []*eventsv1.FileChange) string {
		var all []string
		for _, f := range files {
			all = append(all, fmt.Sprintf("%s:%s>%s", f.GetPath(), f.GetBefore().GetBlob().GetSha256(), f.GetAfter().GetBlob().GetSha256()))
		}
		return strings.Join(all, " ")
	}
	if got, want := spell(d.Tree("c")), "both:0>ab deleted:0>"; got != want {
		t.Errorf("Tree is %q, want %q", got, want)
	}
	if got, want := spell(d.Change()), "both:0>ab deleted:0> other:>x"; got != want {
		t.Errorf("Change is %q, want %q", got, want)
	}
	if d.Stage("a").Digest == d.Stage("b").Digest {
		t.Error("different files have one digest")
	}
}
