package outcomes

import (
	"iter"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
)

// withoutFooter drops the notes that end a CRM's report, after a blank line. One with an address may be a damaged row.
func withoutFooter(all iter.Seq2[rows.Row, error]) iter.Seq2[rows.Row, error] {
	return func(yield func(rows.Row, error) bool) {
		var last, footer rows.Row
		for row, err := range all {
			apart := last.Line > 0 && row.Line > last.Line+1
			if err == nil && apart && row.Note != "" && !outcomekey.Address().MatchString(row.Note) {
				if footer.Line == 0 {
					footer = row
				}
				continue
			}
			if footer.Line > 0 && !yield(footer, nil) || !yield(row, err) {
				return
			}
			last, footer = row, rows.Row{}
		}
	}
}
