package sarif

import (
	"slices"
	"strings"
	"testing"
)

const withRules = `{"runs": [{
"tool": {"driver": {"rules": [{"id": "a", "defaultConfiguration": {"level": "note"}}, {"id": "b"}]},
  "extensions": [{"rules": [{"id": "a", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{1} and {0}, not {2}"}}}]}]},
"invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 1}, "configuration": {"level": "none"}}]}],
"results": [{"ruleId": "a/1"}, {"ruleId": "b"}, {"ruleId": "ab"},
  {"rule": {"id": "a", "toolComponent": {"index": 0}}, "message": {"id": "m", "arguments": ["{1}", "y"]}}]}]}`

func TestAResultTakesItsLevelAndWordsFromItsRule(t *testing.T) {
	report, err := Parse(withRules)
	var levels []string
	for _, result := range report.Results {
		levels = append(levels, result.Level)
	}
	if err != nil || !slices.Equal(levels, []string{"note", "none", "warning", "error"}) || report.Results[3].Message != "y and {1}, not {2}" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestArgumentsCannotSwellAMessage(t *testing.T) {
	for _, m := range []message{
		{Text: "{0}", Arguments: []string{strings.Repeat("{1}", 100), strings.Repeat("{2}", 100), strings.Repeat("x", 100)}},
		{Text: strings.Repeat("{0}", 1000), Arguments: []string{strings.Repeat("x", 1000)}},
	} {
		if size := len(m.spell(rule{})); size > 2*maxSpelled {
			t.Errorf("it has %d bytes", size)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(withRules)
	f.Add("banner\n" + `{"runs":[{"artifacts":[{}],"results":[{"ruleIndex":-1,"level":"odd","locations":[{"physicalLocation":{"artifactLocation":{"index":7}}}]}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := Parse(text)
		if err != nil && len(report.Results) > 0 {
			t.Errorf("results came with %v", err)
		}
		for _, result := range report.Results {
			if !slices.Contains(Levels, result.Level) {
				t.Errorf("a gate could not rank %+v", result)
			}
		}
	})
}
