package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const junitTextBytes = 16 << 10

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Time   string       `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a suite for each stage, with a test for each gate. One more test
// fails unless the loop completed, so that a loop that stopped short never looks green.
func (r *Report) JUnit() (string, error) {
	pipeline := cmp.Or(r.line(r.state.Pipeline().GetName()), "agentloop")
	root := junitRoot{junitCounts: junitCounts{Name: pipeline}, Time: fmt.Sprintf("%.3f", r.state.Updated.Sub(r.state.Created).Seconds())}
	for _, stage := range r.state.Stages {
		root.add(pipeline+"."+r.line(stage.Spec.GetId()), r.junitCases(stage)...)
	}
	whole := junitCase{Name: "completed"}
	if r.state.Status != eventsv1.Status_STATUS_COMPLETED {
		whole.Failure = &junitNote{r.outcome(), r.text(r.state.Escalation.GetDetail(), junitTextBytes)}
	}
	root.add(pipeline, whole)
	text, err := xml.MarshalIndent(root, "", "  ")
	return xml.Header + string(text) + "\n", err
}

func (r *Report) junitCases(stage loop.Stage) (cases []junitCase) {
	seen := map[string]int{}
	for _, c := range checks(stage) {
		test, result := junitCase{Name: c.gate}, r.result(stage, c)
		if seen[c.gate]++; seen[c.gate] > 1 {
			test.Name = fmt.Sprintf("%s (%d)", c.gate, seen[c.gate])
		}
		found := r.text(findings(c.verdict), junitTextBytes)
		switch {
		case c.verdict == nil:
			test.Skipped = &junitNote{Message: result}
		case c.verdict.GetPassed():
			test.Output = strings.TrimSpace(result + "\n" + found)
		default:
			first, _, _ := strings.Cut(found, "\n")
			test.Failure = &junitNote{cmp.Or(first, result), found}
			test.Output = r.text(c.verdict.GetDetails().GetFields()["output"].GetStringValue(), junitTextBytes)
		}
		cases = append(cases, test)
	}
	return cases
}

func (root *junitRoot) add(name string, cases ...junitCase) {
	suite := junitSuite{junitCounts{Name: name, Tests: len(cases)}, cases}
	for i, test := range cases {
		cases[i].Class = name
		if test.Failure != nil {
			suite.Failures++
		} else if test.Skipped != nil {
			suite.Skipped++
		}
	}
	root.Tests, root.Failures, root.Skipped = root.Tests+suite.Tests, root.Failures+suite.Failures, root.Skipped+suite.Skipped
	root.Suites = append(root.Suites, suite)
}
