package testreport

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type junitSuite struct {
	Name     string       `xml:"name,attr"`
	File     string       `xml:"file,attr"`
	Failures string       `xml:"failures,attr"`
	Errors   string       `xml:"errors,attr"`
	Suites   []junitSuite `xml:"testsuite"`
	Groups   []junitSuite `xml:"testsuites"`
	Cases    []junitCase  `xml:"testcase"`
	junitFaults
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Line    string      `xml:"line,attr"`
	Status  string      `xml:"status,attr"`
	Result  string      `xml:"result,attr"`
	Skipped []junitNote `xml:"skipped"`
	Stdout  string      `xml:"system-out"`
	junitFaults
}

type junitFaults struct {
	Failure []junitNote `xml:"failure"`
	Error   []junitNote `xml:"error"`
}

type junitNote struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

var (
	junitRoot = regexp.MustCompile(`<testsuites?[\s/>]`)
	// Runners copy tests' output into reports, with characters that XML forbids.
	forbiddenInXML = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|&#(0*([0-8]|1[124-9]|2\d|3[01])|x0*(?i:[0-8bcef]|1[0-9a-f]));`)
)

// parseJUnit counts testcase elements, because the totals in attributes are often wrong.
func parseJUnit(text string) (Report, error) {
	text = forbiddenInXML.ReplaceAllString(strings.ToValidUTF8(text, "?"), "")
	if !junitRoot.MatchString(text) {
		return Report{}, ErrUnknownFormat
	}
	var report Report
	for start := junitRoot.FindStringIndex(text); start != nil; start = junitRoot.FindStringIndex(text) {
		decoder := xml.NewDecoder(strings.NewReader(text[start[0]:]))
		decoder.Entity = xml.HTMLEntity
		var root junitSuite
		if err := decoder.Decode(&root); err != nil {
			return Report{}, fmt.Errorf("its XML is damaged or cut short (%w)", err)
		}
		root.addTo(&report, "")
		text = text[start[0]+int(decoder.InputOffset()):]
	}
	return report, nil
}

// addTo reports whether anything in the suite failed.
func (s junitSuite) addTo(report *Report, file string) (failed bool) {
	file = cmp.Or(s.File, file)
	for _, inner := range slices.Concat(s.Groups, s.Suites) {
		failed = inner.addTo(report, file) || failed
	}
	for _, junit := range s.Cases {
		test := junit.test(s.Name, file)
		report.Tests = append(report.Tests, test)
		failed = failed || test.Status == Failed || junit.any()
	}
	if s.any() || !failed && (isPositive(s.Errors) || isPositive(s.Failures)) {
		message := cmp.Or(s.Name, "a suite") + " reports an error outside its tests"
		report.Problems = append(report.Problems, Problem{Suite: s.Name, Message: message, Output: excerpt(s.text())})
		return true
	}
	return failed
}

func (c junitCase) test(suite, file string) Test {
	test := Test{Suite: cmp.Or(c.Class, suite), Name: c.Name, Status: c.status(), File: cmp.Or(c.File, file)}
	test.Line, _ = strconv.Atoi(c.Line) // Zero means unknown.
	if test.Status != Failed {
		return test
	}
	test.Output = excerpt(c.text() + c.Stdout)
	if test.File == "" {
		test.File, test.Line = locate(goTestLine, test.Output)
	}
	test.Broken = strings.HasPrefix(test.Output, "collection failure") || // pytest
		c.Class == "" && c.Name == "TestMain" || // gotestsum
		strings.Contains(c.Name, "[build failed]") || // go-junit-report
		strings.Contains(c.Name+c.Class, "Test suite failed to run") || // jest-junit
		failedToLoad(c.Name, test.Output)
	return test
}

func (c junitCase) status() Status {
	marked := func(words ...string) bool {
		return slices.Contains(words, strings.ToLower(c.Status)) || slices.Contains(words, strings.ToLower(c.Result))
	}
	switch {
	case len(c.Skipped) > 0 && c.Skipped[0].Type == "todo":
		return Skipped
	case c.any(), marked("fail", "failed", "failure", "error"):
		return Failed
	case len(c.Skipped) > 0, marked("skip", "skipped", "notrun", "disabled", "suppressed", "pending", "ignored"):
		return Skipped
	default:
		return Passed
	}
}

func (f junitFaults) any() bool {
	return len(f.Failure)+len(f.Error) > 0
}

func (f junitFaults) text() string {
	var text strings.Builder
	for _, note := range slices.Concat(f.Error, f.Failure) {
		if !strings.Contains(note.Text, note.Message) {
			text.WriteString(note.Message + "\n")
		}
		text.WriteString(strings.TrimSpace(note.Text) + "\n")
	}
	return text.String()
}

func isPositive(number string) bool {
	n, err := strconv.Atoi(number)
	return err == nil && n > 0
}
