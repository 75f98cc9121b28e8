package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const (
	caseFile = "positive-cases/CASE-001-builds.md"
	caseText = "# Case: Builds need `lesson_a_`\n- **Source:** loop one (lesson said-1, seal 00000000)\n"
)

// The places of sound's events.
const (
	largeDelivered = 3
	lastStarted    = 4
	lastDelivered  = 5
	compressed     = 6
	ended          = 7
)

// sound is one loop whose first stage ran twice, as after a killed worker.
func sound() *evidence {
	large, last := taskName{"one", "large", 1, 0}, taskName{"one", "last", 1, 0}
	stored := &eventsv1.Blob{Sha256: hash([]byte("second")), Size: 5000}
	inline := &eventsv1.Blob{Sha256: hash([]byte("good")), Size: 4, Inline: []byte("good")}
	started := func(stage string, step uint64, attempt int32) *eventsv1.Event {
		return &eventsv1.Event{Stage: stage, Step: step, Kind: &eventsv1.Event_TaskStarted{TaskStarted: &eventsv1.TaskStarted{Attempt: attempt}}}
	}
	e := &evidence{
		orders: map[string]order{"one": {ID: "one", Shape: "hand-off", Pool: commandPool}},
		ledger: []entry{
			{taskName: large, Key: "k1", Wrote: hash([]byte("first"))},
			{taskName: large, Key: "k1", Wrote: stored.GetSha256()},
			{taskName: last, Key: "k2", Wrote: inline.GetSha256(), Read: map[string]string{"large.txt": stored.GetSha256()}, Lesson: "lesson_a_", Crowd: poolSlots},
		},
		objects: map[string]string{stored.GetSha256(): stored.GetSha256()}, cases: map[string][]string{caseFile: {caseText}},
		held: map[string]int{commandPool: 0}, listed: map[string]eventsv1.Status{"one": eventsv1.Status_STATUS_COMPLETED},
	}
	e.rewrite([]*eventsv1.Event{
		{Kind: &eventsv1.Event_Submitted{Submitted: &eventsv1.Submitted{}}},
		started("large", 1, 1), started("large", 1, 2), delivered("large", 1, 2, stored),
		started("last", 2, 1), delivered("last", 2, 1, inline),
		{Kind: &eventsv1.Event_Compressed{Compressed: &eventsv1.Compressed{Cases: []*eventsv1.SavedCase{{File: caseFile, Sha256: hash([]byte(caseText))}}}}},
		{Kind: &eventsv1.Event_Ended{Ended: &eventsv1.Ended{Status: eventsv1.Status_STATUS_COMPLETED}}},
	})
	return e
}

func delivered(stage string, step uint64, attempt int32, blob *eventsv1.Blob) *eventsv1.Event {
	work := &eventsv1.Work{Files: []*eventsv1.FileChange{{After: &eventsv1.Content{Blob: blob}}}}
	return &eventsv1.Event{Stage: stage, Step: step, Kind: &eventsv1.Event_WorkDelivered{WorkDelivered: &eventsv1.WorkDelivered{Attempt: attempt, Work: work}}}
}

func (e *evidence) rewrite(events []*eventsv1.Event) {
	for i, event := range events {
		event.Seq, event.Cycle = uint64(i+1), 1
	}
	e.events = map[string][]*eventsv1.Event{"one": events}
}

func TestSoundEvidencePasses(t *testing.T) {
	if problems := check(sound()); len(problems) > 0 {
		t.Fatal(problems)
	}
}

func TestTheCheckerNamesEachKindOfDamage(t *testing.T) {
	type log = []*eventsv1.Event
	work := func(l log) *eventsv1.Work { return l[lastDelivered].GetWorkDelivered().GetWork() }
	copyCase := func(e *evidence, file, old, changed string) {
		e.cases["positive-cases/"+file] = []string{strings.ReplaceAll(caseText, old, changed)}
	}
	for want, damage := range map[string]func(*evidence, log){
		"was accepted, but is not in the log": func(e *evidence, _ log) { delete(e.events, "one") },
		"nobody submitted it":                 func(e *evidence, l log) { e.events["two"] = l },
		"has event 3 in place 2":              func(e *evidence, l log) { e.events["one"] = slices.Delete(l, 1, 2) },
		"did not complete":                    func(e *evidence, l log) { e.rewrite(l[:ended]) },
		"STATUS_FAILED":                       func(_ *evidence, l log) { l[ended].GetEnded().Status = eventsv1.Status_STATUS_FAILED },
		"changed after its end":               func(e *evidence, l log) { e.rewrite(append(l, &eventsv1.Event{})) },
		"ended without Compress":              func(e *evidence, l log) { e.rewrite(slices.Delete(l, compressed, ended)) },
		"but is listed as":                    func(e *evidence, _ log) { clear(e.listed) },

		"{one last 1 0} has 0 results": func(e *evidence, l log) { e.rewrite(slices.Delete(l, lastDelivered, compressed)) },
		"{one last 1 0} has 2 results": func(e *evidence, l log) { e.rewrite(slices.Insert(l, compressed, delivered("last", 9, 1, nil))) },
		"step 2 of one has 2 results":  func(e *evidence, l log) { e.rewrite(slices.Insert(l, compressed, delivered("last", 2, 1, nil))) },
		"attempt 1 during attempt 2":   func(_ *evidence, l log) { l[largeDelivered].GetWorkDelivered().Attempt = 1 },
		"a fault has spent a retry":    func(_ *evidence, l log) { l[lastDelivered].Cycle = 2 },
		"was blamed for a fault":       func(_ *evidence, l log) { work(l).Failure = "no space left" },
		"but the log has 0 starts":     func(e *evidence, l log) { e.rewrite(slices.Delete(l, lastStarted, lastDelivered)) },
		"no run of it wrote":           func(e *evidence, _ log) { e.ledger[2].Wrote = "other" },
		"was handed another large.txt": func(e *evidence, _ log) { e.ledger[2].Read["large.txt"] = e.ledger[0].Wrote },
		`keys ["k1" "k3"]`:             func(e *evidence, _ log) { e.ledger[0].Key = "k3" },
		`keys [""]`:                    func(e *evidence, _ log) { e.ledger[2].Key = "" },
		"shares its idempotency key":   func(e *evidence, _ log) { e.ledger[2].Key = "k1" },

		"which is not stored":       func(e *evidence, _ log) { clear(e.objects) },
		"the stored artifact":       func(e *evidence, _ log) { e.objects[e.ledger[1].Wrote] = hash(nil) },
		"holds an artifact that do": func(_ *evidence, l log) { work(l).GetFiles()[0].GetAfter().GetBlob().Inline = []byte("evil") },

		"lesson_a_ of one is lost":     func(e *evidence, _ log) { clear(e.cases) },
		"not stored as it was written": func(e *evidence, _ log) { e.cases[caseFile][0] += "more" },
		"is empty or has no key":       func(e *evidence, _ log) { e.cases[caseFile] = []string{caseText, ""} },
		"lesson_a_ is doubled":         func(e *evidence, _ log) { copyCase(e, "CASE-002-b.md", "said-1", "said-2") },
		"key said-1 is doubled":        func(e *evidence, _ log) { copyCase(e, "CASE-002-b.md", "lesson_a_", "x") },
		"CASE-001 is doubled":          func(e *evidence, _ log) { copyCase(e, "CASE-001-b.md", "said-1", "said-2") },
		"a run that did not count":     func(e *evidence, _ log) { e.ledger[0].Lesson, e.ledger[2].Lesson = "lesson_a_", "" },
		"was saved by no loop":         func(_ *evidence, l log) { l[compressed].GetCompressed().Cases = nil },

		"still holds 1 tasks": func(e *evidence, _ log) { e.held[commandPool] = 1 },
		"ran only 15 of 16":   func(e *evidence, _ log) { e.ledger[2].Crowd-- },
	} {
		t.Run(want, func(t *testing.T) {
			e := sound()
			damage(e, e.events["one"])
			if problems := strings.Join(check(e), "\n"); !strings.Contains(problems, want) {
				t.Fatalf("the checker said only:\n%s", problems)
			}
		})
	}
}
