// Package testreport reads test runners' reports into one form.
//
// It knows JUnit XML, `go test -json`, TAP, Jest's JSON, the text of Rust's
// libtest, and the events that package runner's own reporters write.
package testreport

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

// Status is how a test went. Of two statuses, the greater is the more telling.
type Status int

// The statuses. Absent is that of a test that a report does not mention.
const (
	Absent Status = iota
	Skipped
	Passed
	Failed
)

// Test is one test case.
type Test struct {
	// Suite is the package, class or file, if the format has one.
	Suite, Name string
	Status      Status
	// File and Line are where the test is, or else where it failed, as the report has it.
	File string
	Line int
	// Declared says that File is known to be the file of the test itself.
	Declared bool
	// Output is an excerpt, kept for failures only.
	Output string
	// Unfinished marks a failure that is a hang, a crash or an exit in mid-test.
	Unfinished bool
	// Broken marks a failure that stands for a file that did not build or load.
	Broken bool
}

// ID names the test across runs.
func (t Test) ID() string {
	if t.Suite == "" || t.Suite == t.Name {
		return t.Name
	}
	return t.Suite + ": " + t.Name
}

// Problem is a failure that belongs to no test.
type Problem struct {
	Suite string
	// Message is a sentence without its full stop.
	Message string
	// Broken says that the suite did not build or load.
	Broken bool
	Output string
}

// Ending is how far a suite got.
type Ending int

// The endings. Many formats do not tell.
const (
	Unknown Ending = iota
	// Finished suites gave every test its turn.
	Finished
	// Stopped suites crashed, hung or bailed out.
	Stopped
)

// Report is the result of a run. Several of its tests may share an ID.
type Report struct {
	Tests    []Test
	Problems []Problem
	Endings  map[string]Ending
}

// Add appends another report.
func (r *Report) Add(other Report) {
	r.Tests = append(r.Tests, other.Tests...)
	r.Problems = append(r.Problems, other.Problems...)
	if r.Endings == nil {
		r.Endings = map[string]Ending{}
	}
	maps.Copy(r.Endings, other.Endings)
}

// Count returns the number of tests with a status.
func (r *Report) Count(status Status) int {
	count := 0
	for _, test := range r.Tests {
		if test.Status == status {
			count++
		}
	}
	return count
}

// nesting joins the names of a test and of the groups around it.
const nesting = " > "

const outputLimit = 4 << 10

func newOutput() *plaintext.Excerpt {
	return &plaintext.Excerpt{Limit: outputLimit}
}

func excerpt(text string) string {
	output := newOutput()
	output.Add(text)
	return output.String()
}

// locate returns the file and line that a pattern's two groups find in text.
func locate(pattern *regexp.Regexp, text string) (string, int) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return "", 0
	}
	line, _ := strconv.Atoi(match[2]) // Zero means unknown.
	return strings.TrimPrefix(match[1], "file://"), line
}

var scriptFile = regexp.MustCompile(`^\S+\.[cm]?[jt]sx?$`)

// failedToLoad tells the entry that JavaScript runners make for a file that
// threw while loading. A file of bare assertions is a test in its own right.
func failedToLoad(name, output string) bool {
	return scriptFile.MatchString(name) && !strings.Contains(output, "AssertionError")
}
