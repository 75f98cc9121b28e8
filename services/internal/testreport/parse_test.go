package testreport_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

var statusNames = map[testreport.Status]string{testreport.Passed: "pass", testreport.Failed: "fail", testreport.Skipped: "skip"}

// transcript has a line for each test, and then for each problem.
func transcript(report testreport.Report) string {
	var lines []string
	for _, test := range report.Tests {
		line := statusNames[test.Status] + " " + test.ID()
		if test.Status == testreport.Failed && test.File != "" {
			line += fmt.Sprintf(" @%s:%d", test.File, test.Line)
		}
		if test.Unfinished {
			line += " (unfinished)"
		}
		if test.Broken {
			line += " (broken)"
		}
		lines = append(lines, line)
	}
	for _, problem := range report.Problems {
		lines = append(lines, map[bool]string{true: "broken ", false: "problem "}[problem.Broken]+problem.Message)
	}
	return strings.Join(lines, "\n")
}

type sample struct{ text, want string }

func expectAll(t *testing.T, samples map[string]sample) {
	t.Helper()
	for name, sample := range samples {
		report, err := testreport.Parse(sample.text)
		if got := transcript(report); err != nil || got != sample.want {
			t.Errorf("%s: error %v; got\n%s\nwant\n%s", name, err, got, sample.want)
		}
	}
}

func TestOtherTextIsNoReport(t *testing.T) {
	for _, text := range []string{"", "all 12 tests passed\n", "ok  \tshop\t0.01s\n", "okay\n", `{"runs": []}`, `<?xml version="1.0"?><coverage/>`} {
		if _, err := testreport.Parse(text); !errors.Is(err, testreport.ErrUnknownFormat) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestADocumentCutShortIsAnError(t *testing.T) {
	for _, text := range []string{`<testsuite><testcase name="a"/>`, `{"numTotalTests":1,"testResults":[{`} {
		if _, err := testreport.Parse(text); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, samples := range []map[string]sample{junitSamples, goSamples, tapSamples, runnerSamples} {
		for _, sample := range samples {
			f.Add(sample.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		report, _ := testreport.Parse(text)
		if counted := report.Count(testreport.Passed) + report.Count(testreport.Failed) + report.Count(testreport.Skipped); counted != len(report.Tests) {
			t.Errorf("%d of %d tests have a status", counted, len(report.Tests))
		}
	})
}
