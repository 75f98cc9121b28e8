package citation

import (
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/mdtable"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

// CheckRatings holds a table of sources to the library: each source is rated
// once, with a reason, and no other is. It returns how many are.
func CheckRatings(text string, library *source.Library) (rated int, problems []Problem) {
	const why, rating, name = 0, 1, 2
	rows := mdtable.Read(text, []mdtable.Column{
		why: {"why", "reason", "rationale", "理由", "根拠"}, rating: {"reliab", "rating", "信頼", "評価"},
		name: {"source", "file", "情報源", "出典", "ソース", "資料", "ファイル"},
	}, rating, name)
	if len(rows) == 0 {
		return 0, []Problem{{0, "there is no table of sources; write one with the columns | Source | Reliability | Why | (情報源, 信頼性, 理由) and a row for each of: " + list(library.Names())}}
	}
	seen := map[string]bool{}
	for _, row := range rows {
		written := link().ReplaceAllString(row.Cells[name], "$1")
		source, known := library.Resolve(written)
		problem := ""
		switch {
		case !known:
			problem = fmt.Sprintf("%q is not among the sources; give only the file's name, one of: %s", written, list(library.Names()))
		case seen[source]:
			problem = source + " is rated twice; keep one row"
		case mdtable.Level(row.Cells[rating]) == 0:
			problem = fmt.Sprintf("the reliability of %s is %q; write high, medium or low (高, 中, 低)", source, row.Cells[rating])
		case mdtable.Blank(row.Cells[why]):
			problem = fmt.Sprintf("the rating of %s has no reason; say who wrote it, when, and with what interest", source)
		default:
			rated++
		}
		if seen[source] = true; problem != "" {
			problems = append(problems, Problem{row.Line, problem})
		}
	}
	for _, source := range library.Names() {
		if !seen[source] {
			problems = append(problems, Problem{rows[len(rows)-1].Line, source + " is not rated; add a row for it"})
		}
	}
	return rated, problems
}

func list(names []string) string {
	const shown = 12
	text := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}
