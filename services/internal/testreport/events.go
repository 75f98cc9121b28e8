package testreport

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// event is a line from one of agentloop's reporters. They write as they go, so
// that a hang or a crash still names its test.
type event struct {
	// Kind is running, passed, failed or skipped for a test; broken for a file
	// that did not load; finished once every test has had its turn.
	Kind                string `json:"agentloop"`
	Suite, Name, Output string
	File                string
	Line                int
}

var eventStatuses = map[string]Status{"passed": Passed, "failed": Failed, "skipped": Skipped}

func parseEvents(text string) (Report, error) {
	report := Report{Endings: map[string]Ending{}}
	running := map[string]Test{}
	ending := Stopped
	for line := range strings.Lines(text) {
		var e event
		if json.Unmarshal([]byte(line), &e) != nil {
			continue // A killed process leaves half a line, and no "finished".
		}
		test := Test{Suite: e.Suite, Name: e.Name, Status: eventStatuses[e.Kind], File: e.File, Line: e.Line, Declared: e.File != "", Output: excerpt(e.Output)}
		switch {
		case e.Kind == "finished":
			ending = Finished
		case e.Kind == "broken":
			report.Problems = append(report.Problems, Problem{Suite: e.Suite, Message: e.Suite + " does not load", Broken: true, Output: test.Output})
		case e.Kind == "running":
			running[test.ID()] = test
		case test.Status != Absent:
			delete(running, test.ID())
			report.Tests = append(report.Tests, test)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(running)) {
		test := running[id]
		test.Status, test.Unfinished = Failed, true
		report.Tests = append(report.Tests, test)
	}
	for _, test := range report.Tests {
		report.Endings[test.Suite] = ending
	}
	return report, nil
}
