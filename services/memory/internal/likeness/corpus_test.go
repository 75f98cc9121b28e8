package likeness_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/agentloop-dev/agentloop/services/memory/internal/likeness"
)

var corpus = flag.String("corpus", "", "a `file` of distinct reports, each a line of JSON with a title and a text")

func TestFewDistinctReportsAreMerged(t *testing.T) {
	if *corpus == "" {
		t.Skip("name a file of reports with -corpus; see docs/repeats.md")
	}
	lines, err := os.ReadFile(*corpus)
	if err != nil {
		t.Fatal(err)
	}
	for form, lessonOf := range map[string]func(title, text string) likeness.Lesson{
		"title and pattern": func(title, text string) likeness.Lesson { return likeness.Lesson{Title: title, Pattern: text} },
		"title as the rule": func(title, text string) likeness.Lesson {
			return likeness.Lesson{Title: title, Pattern: text, Do: []string{title}}
		},
	} {
		var index likeness.Index[likeness.Lesson]
		total, merged := 0, 0
		for line := range bytes.Lines(lines) {
			var report struct{ Title, Text string }
			if err := json.Unmarshal(line, &report); err != nil {
				t.Fatal(err)
			}
			lesson := lessonOf(report.Title, report.Text)
			reading := likeness.Read(lesson)
			for _, held := range index.Candidates(reading, func(likeness.Lesson) bool { return true }) {
				if reading.Repeats(likeness.Read(held)) {
					t.Logf("%s: %q into %q", form, lesson.Title, held.Title)
					merged++
					break
				}
			}
			index.Add(lesson, lesson)
			total++
		}
		if t.Logf("%s: merged %d of %d", form, merged, total); merged*100 > total {
			t.Errorf("%s: that is over one in a hundred", form)
		}
	}
}
