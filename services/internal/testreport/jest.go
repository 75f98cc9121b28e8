package testreport

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// jestReport is what Jest's --json and Vitest's json reporter write.
type jestReport struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			// A title is whatever the test passed as one, which old versions do not turn into text.
			AncestorTitles  []any
			Title           any
			Status          string
			FailureMessages []string
		}
	}
}

var jestStart = regexp.MustCompile(`(?m)^\s*\{.*"numTotalTests":`)

func parseJest(text string) (Report, error) {
	var parsed jestReport
	if err := json.NewDecoder(strings.NewReader(text[jestStart.FindStringIndex(text)[0]:])).Decode(&parsed); err != nil {
		return Report{}, fmt.Errorf("its JSON is damaged or cut short (%w)", err)
	}
	report := Report{Endings: map[string]Ending{}}
	for _, file := range parsed.TestResults {
		inFile := regexp.MustCompile(`(` + regexp.QuoteMeta(file.Name) + `):(\d+)`)
		explained := file.Status != "failed"
		for _, result := range file.AssertionResults {
			var titles []string
			for _, title := range append(result.AncestorTitles, result.Title) {
				titles = append(titles, fmt.Sprint(title))
			}
			test := Test{Suite: file.Name, Name: strings.Join(titles, nesting), Status: Skipped, File: file.Name, Declared: true}
			switch result.Status {
			case "passed":
				test.Status = Passed
			case "failed":
				test.Status, test.Output = Failed, excerpt(strings.Join(result.FailureMessages, "\n"))
				_, test.Line = locate(inFile, test.Output)
				explained = true
			}
			report.Tests = append(report.Tests, test)
		}
		report.Endings[file.Name] = Finished
		if !explained {
			problem := Problem{Suite: file.Name, Message: file.Name + " fails outside any test", Output: excerpt(file.Message)}
			if len(file.AssertionResults) == 0 {
				problem.Message, problem.Broken = file.Name+" does not load", true
			}
			report.Problems = append(report.Problems, problem)
			report.Endings[file.Name] = Stopped
		}
	}
	return report, nil
}
