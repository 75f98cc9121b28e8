package rows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// sampleRows is how far down a header is looked for.
const sampleRows = 50

var (
	errEmpty      = errors.New("it is empty; give it a header that names the columns, and rows under it")
	errUnreadable = errors.New(`no row of it can be read; close each cell's quotes, and write a " inside them as ""`)
)

// header is a guess at where a grid's table starts.
type header struct {
	Row
	// named counts the expected names in it, and fitting the rows below that are as long.
	named, fitting int
}

// width ignores the blank cells at the end.
func width(cells []string) int {
	for i, cell := range slices.Backward(cells) {
		if strings.TrimSpace(cell) != "" {
			return i + 1
		}
	}
	return 0
}

func (r Row) blank() bool { return r.Problem == "" && width(r.Cells) == 0 }

// findHeader takes the row with the most expected names. Among equals it takes
// the first that is as wide as most rows are, which a title is not.
func findHeader(grid records, expected []string) (header, error) {
	var sample []Row
	widths, usual, ifNone := map[int]int{}, 0, errEmpty
	for row, err := range grid {
		if err != nil {
			return header{}, err
		}
		if row.Problem != "" {
			ifNone = errUnreadable
		}
		if w := width(row.Cells); w > 0 {
			if widths[w]++; widths[w] > widths[usual] || widths[w] == widths[usual] && w > usual && len(sample) > 1 {
				usual = w
			}
			sample = append(sample, row)
		}
		if len(sample) == sampleRows {
			break
		}
	}
	var best header
	for i, row := range sample {
		found := header{Row: row}
		for _, name := range expected {
			if slices.ContainsFunc(row.Cells, func(cell string) bool { return Fold(cell) == Fold(name) }) {
				found.named++
			}
		}
		for _, below := range sample[i+1:] {
			if len(below.Cells) == len(row.Cells) {
				found.fitting++
			}
		}
		passesTitle := found.named == best.named && width(best.Cells) < usual && width(row.Cells) >= usual && (found.named > 0 || titleLike(best.Cells, usual))
		if i == 0 || found.named > best.named || passesTitle {
			best = found
		}
	}
	if best.Cells == nil {
		return best, ifNone
	}
	return best, nil
}

// titleLike tells a title, or a line like "Exported on, Monday", from a header that lacks its last name.
func titleLike(cells []string, usual int) bool {
	return width(cells) <= 2 || width(cells) < usual-1
}

// take makes the rows under a header the table's.
func (t *Table) take(grid records, top header) {
	t.Columns = top.Cells
	t.records = func(yield func(Row, error) bool) {
		for row, err := range grid {
			if err == nil && (row.Line <= top.Line || row.blank() || t.repeatsHeader(row)) {
				continue
			}
			if !yield(t.fit(row), err) {
				return
			}
		}
	}
}

// repeatsHeader finds the seam of two files that were joined.
func (t *Table) repeatsHeader(row Row) bool {
	return width(t.Columns) > 1 && slices.Equal(row.Cells, t.Columns)
}

func (t *Table) fit(row Row) Row {
	switch cells := width(row.Cells); {
	case row.Problem != "":
	case cells > len(t.Columns) && !t.ragged:
		row.Problem = fmt.Sprintf("it has %d cells, and the header %d; name every column, and put quotes round a cell that holds the separator", cells, len(t.Columns))
	case len(row.Cells) == 1 && width(t.Columns) > 2 && !t.ragged:
		row.Note = row.Cells[0]
		row.Problem = fmt.Sprintf("it has one cell, and the header %d; delete it if it is a note, or add its separators", len(t.Columns))
	case slices.ContainsFunc(row.Cells, func(cell string) bool { return !utf8.ValidString(cell) }):
		row.Problem = damaged
	default:
		row.Cells = append(row.Cells, make([]string, max(0, len(t.Columns)-len(row.Cells)))...)[:len(t.Columns)]
		return row
	}
	row.Cells = nil
	return row
}

const damaged = "it has bytes that are not text in the file's encoding; type them again, and save the file as UTF-8"
