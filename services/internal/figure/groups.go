package figure

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	spacedRun    = lazy.Regexp(`\d[\d.,]*(?: \d[\d.,]*)+`)
	spacedNumber = lazy.Regexp(`^([1-9]\d{0,2}(?: \d{3})+)(?:[.,]\d+)?([.,]?)$`)
	leadingYear  = lazy.Regexp(`^(?:19|20)\d\d,? `)
	// numbered ends where a number names something, as in "Q3 200 units" or "May 5 200 left".
	numbered   = lazy.Regexp(`(?:[A-Za-z/:]|\d-|\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*|(?i:table|figure|note|page|section|week|day|phase)) )$`)
	wordBefore = lazy.Regexp(`(?:\b(?:is|are|was|were|has|had|of|to|by|at|from|about|than|reached) |: |[$¥€£] ?)$`)
	wordAfter  = lazy.Regexp(`^ ?(?:[a-z€;)\p{Han}\p{Hiragana}\p{Katakana}]|[A-Z]{3}\b)`)
	moreGroups = lazy.Regexp(`^(?: \d{3})+\b`)
)

// joinGroups puts mark for the plain spaces of 1 200. A table's row parts its
// cells the same way, so a longer number must stand in a sentence, or have groups like 000.
func joinGroups(text, mark string) string {
	var out strings.Builder
	done := 0
	for _, at := range spacedRun().FindAllStringIndex(text, -1) {
		start, end := at[0]+len(leadingYear().FindString(text[at[0]:at[1]])), at[1]
		if numbered().MatchString(before(text, start)) {
			start += strings.IndexByte(text[start:end], ' ') + 1
		}
		found := spacedNumber().FindStringSubmatch(text[start:end])
		if found == nil {
			continue
		}
		inSentence := found[2] != "" || wordBefore().MatchString(before(text, start)) || wordAfter().MatchString(text[end:])
		if inSentence || len(found[1]) == len("1 200") || strings.Count(found[1], " 0") == strings.Count(found[1], " ") {
			out.WriteString(text[done:start] + strings.ReplaceAll(found[1], " ", mark))
			done = start + len(found[1])
		}
	}
	return out.String() + text[done:]
}

// readGroups lets the 12 of a row's "12 500" be read as 12500 too.
func (f *Figure) readGroups(text string) {
	if groups := moreGroups().FindString(text[f.End:]); groups != "" && f.End-f.Start <= 3 && f.step == 1 {
		joined := *f
		joined.Value, _ = parseDigits(strings.ReplaceAll(text[f.Start:f.End]+groups, " ", ""))
		f.others = append(f.others, joined)
	}
}
