// Package outcomes brings a CRM's export into memory: who was written to, and what came of it.
package outcomes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
)

// Options say where in a file the outcomes are.
type Options struct {
	Key, Metric, Sheet string
	// Yes are the metric's values that count. With any, every other value is a no.
	Yes []string
}

// Outcome is what came of one key, however many rows have it.
type Outcome struct {
	Key string
	// Line is that of its first row.
	Line int
	Yes  bool
}

// File is all that an export says.
type File struct {
	Outcomes []Outcome
	Rows     int
	// Keyless counts the rows with no key, and Pending the keys whose outcome is left blank.
	Keyless, Pending int
}

// Read fails on the first row that it cannot understand, so that no rate rests on part of a file.
func Read(path string, options Options) (File, error) {
	table, err := rows.Open(path, rows.Options{Sheet: options.Sheet, Expected: []string{options.Key, options.Metric}})
	if err != nil {
		return File{}, err
	}
	defer table.Close()
	file, err := read(table, options)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func read(table *rows.Table, options Options) (file File, err error) {
	key, err := column(table.Columns, "--key", options.Key)
	if err != nil {
		return file, err
	}
	metric, err := column(table.Columns, "--metric", options.Metric)
	if err != nil {
		return file, err
	}
	var answers []answer
	positions, saysNo := map[uint64]int{}, false
	for row, err := range withoutFooter(table.All()) {
		if err != nil {
			return file, err
		}
		if file.Rows++; row.Problem != "" {
			return file, fmt.Errorf("line %d: %s", row.Line, row.Problem)
		}
		identity, named := outcomekey.Of(row.Cells[key])
		if !named {
			file.Keyless++
			continue
		}
		given := answerOf(row.Cells[metric], options.Yes)
		if given == unclear {
			return file, fmt.Errorf("line %d: %s is %.40q, which is neither a yes nor a no; name each value that counts with --yes VALUE", row.Line, table.Columns[metric], row.Cells[metric])
		}
		if _, met := positions[identity]; !met {
			positions[identity], answers = len(answers), append(answers, blank)
			file.Outcomes = append(file.Outcomes, Outcome{Key: row.Cells[key], Line: row.Line})
		}
		answers[positions[identity]], saysNo = max(answers[positions[identity]], given), saysNo || given == no
	}
	// A column that never says no, such as the date of a reply, says it by a blank.
	known := file.Outcomes[:0]
	for i, outcome := range file.Outcomes {
		if outcome.Yes = answers[i] == yes; answers[i] == pending || answers[i] == blank && saysNo {
			file.Pending++
		} else {
			known = append(known, outcome)
		}
	}
	file.Outcomes = known
	return file, nil
}

func column(columns []string, flag, name string) (int, error) {
	named := func(column string) bool { return rows.Fold(column) == rows.Fold(name) }
	at := slices.IndexFunc(columns, named)
	switch {
	case at < 0:
		return 0, fmt.Errorf("it has no column %.80q for %s; use one of %.400s", name, flag, strings.Join(columns, ", "))
	case slices.ContainsFunc(columns[at+1:], named):
		return 0, fmt.Errorf("two columns are named %.80q; rename one", name)
	}
	return at, nil
}
