// Package mdtable reads a Markdown table by the names of its columns, with its
// cells as written.
package mdtable

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// Column is the words, in lower case, by any of which a heading may name a column.
type Column []string

// Row is one line of a table.
type Row struct {
	Line int
	Text string
	// Cells are in the order of the columns asked for.
	Cells []string
}

var (
	unseen  = lazy.Regexp(`(?s)<!--.*?-->`)
	divider = lazy.Regexp(`^[ \t|]*:?-+:?[ \t]*\|[-:| \t]*$`)
)

// Lines returns a text's lines, without what its comments hide.
func Lines(text string) []string {
	return strings.Split(unseen().ReplaceAllStringFunc(text, func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	}), "\n")
}

// Read returns the rows of every table that has the required columns, given by
// their index. A heading belongs to the first column that it names.
func Read(text string, columns []Column, required ...int) (rows []Row) {
	var places []int
	lines := Lines(text)
	for i, line := range lines {
		switch {
		case i > 0 && divider().MatchString(line):
			places = place(cells(lines[i-1]), columns)
			if slices.ContainsFunc(required, func(column int) bool { return places[column] < 0 }) {
				places = nil
			}
		case !strings.Contains(line, "|"):
			places = nil
		case places != nil:
			row, written := Row{Line: i + 1, Text: line, Cells: make([]string, len(columns))}, cells(line)
			for column, at := range places {
				if at >= 0 && at < len(written) {
					row.Cells[column] = written[at]
				}
			}
			if strings.Trim(line, "| \t") != "" {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func place(headings []string, columns []Column) []int {
	places := slices.Repeat([]int{-1}, len(columns))
	for at, heading := range headings {
		heading = " " + strings.ToLower(norm.NFKC.String(heading)) + " "
		column := slices.IndexFunc(columns, func(names Column) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(heading, name) })
		})
		if column >= 0 && places[column] < 0 {
			places[column] = at
		}
	}
	return places
}

func cells(line string) []string {
	line = strings.NewReplacer(`\|`, "｜", "**", "", "`", "", `\_`, "_").Replace(strings.TrimSpace(line))
	all := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range all {
		all[i] = strings.TrimSpace(cell)
	}
	return all
}
