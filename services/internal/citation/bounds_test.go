package citation_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatIsTooLargeToCheckIsAFault(t *testing.T) {
	const footnote = "\n\n[^1]: " + revenue
	cites, notes := "Revenue rose", ""
	for i := range 101 {
		cites, notes = fmt.Sprintf("%s[^%d]", cites, i), fmt.Sprintf("%s\n\n[^%d]: %s", notes, i, revenue)
	}
	for want, text := range map[string]string{
		"one sentence or row; split it": "Revenue was " + strings.Repeat("$120 million and ", 600) + "more.[^1]" + footnote,
		"or 200 figures":                "Revenue was " + strings.Repeat("120, ", 201) + "at most.[^1]" + footnote,
		"quote only the words":          "Revenue rose.[^1]" + footnote + strings.Repeat(` "a"`, 3000),
		"over 100 footnotes":            cites + notes,
	} {
		if report, said := check(t, text, false); report.Traced != 0 || !strings.Contains(said, want) {
			t.Errorf("want %q, got %.300s", want, said)
		}
	}
	if report, said := check(t, "Revenue rose"+strings.Repeat("[^1]", 200)+footnote, false); report.Traced != 1 {
		t.Errorf("one footnote, cited again and again: %s", said)
	}
}
