package rows

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// hint is the first line by which a file tells Excel its separator.
var hint = regexp.MustCompile(`^"?sep=([[:punct:]\t])"?\n`)

type delimited struct {
	text      io.ReaderAt
	separator rune
	// spaced says that a space follows each separator.
	spaced bool
	// skip is the length of the hint.
	skip int64
}

// readDelimited takes the separator that gives the best header.
func (t *Table) readDelimited(text io.ReaderAt, extension string, expected []string) error {
	separators, skip := ",;\t|", 0
	if found := hint.FindSubmatch(head(text)); found != nil && found[1][0] != '"' {
		separators, skip = string(found[1]), len(found[0])
	} else if extension == ".tsv" {
		separators = "\t,;|"
	}
	var (
		best   header
		chosen delimited
	)
	for _, separator := range separators {
		candidate := delimited{text: text, separator: separator, skip: int64(skip)}
		found, err := findHeader(candidate.records, expected)
		// If every cell is quoted, a wrong separator leaves no row that can be read.
		if errors.Is(err, errUnreadable) {
			continue
		} else if err != nil {
			return err
		}
		if best.Cells == nil || found.betterThan(best) {
			best, chosen = found, candidate
		}
	}
	if best.Cells == nil {
		return errUnreadable
	}
	// Every row is padded to the header's width.
	if len(best.Cells) > maxColumns {
		return fmt.Errorf("its header has over %d columns; keep those that the pipeline needs", maxColumns)
	}
	unspaced := func(name string) bool { return !strings.HasPrefix(name, " ") }
	if chosen.spaced = chosen.separator != '\t' && len(best.Cells) > 1 && unspaced(best.Cells[0]) && !slices.ContainsFunc(best.Cells[1:], unspaced); chosen.spaced {
		var err error
		if best, err = findHeader(chosen.records, expected); err != nil {
			return err
		}
	}
	t.take(chosen.records, best)
	return nil
}

func (h header) betterThan(other header) bool {
	// With the wrong separator every row has one cell, so all fit.
	parted := func(h header) int { return min(len(h.Cells)-1, 1) * (h.fitting + 1) }
	if h.named == other.named && h.named > 0 && h.Line == other.Line && len(h.Cells) == 1 && len(other.Cells) == 1 {
		return h.fitting > other.fitting
	}
	return cmp.Or(cmp.Compare(h.named, other.named), cmp.Compare(parted(h), parted(other)), cmp.Compare(len(h.Cells), len(other.Cells))) > 0
}

func (d delimited) from(offset int64) io.Reader {
	return io.NewSectionReader(d.text, offset, math.MaxInt64)
}

func (d delimited) reader(offset int64) *csv.Reader {
	reader := csv.NewReader(d.from(offset))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = d.separator, -1, d.spaced
	return reader
}

// records starts afresh after a row with a stray quote, which would otherwise swallow those below it.
func (d delimited) records(yield func(Row, error) bool) {
	offset, above := d.skip, int(min(d.skip, 1))
	for reader := d.reader(offset); ; {
		start := offset + reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		row := Row{Cells: cells}
		if stray, ok := errors.AsType[*csv.ParseError](err); ok {
			row = Row{Line: above + stray.StartLine}
			offset, above, err = d.mend(&row, start, stray)
			reader = d.reader(offset)
		} else if err == nil {
			line, _ := reader.FieldPos(0)
			row.Line = above + line
		}
		if !yield(row, err) || err != nil {
			return
		}
	}
}

// mend reads the row at start as far as its meaning is plain. It returns the offset after it, and its last line.
func (d delimited) mend(row *Row, start int64, stray *csv.ParseError) (end int64, last int, err error) {
	if errors.Is(stray, csv.ErrBareQuote) {
		// As in 5" disk, which a spreadsheet takes as it is.
		lenient := d.reader(start)
		lenient.LazyQuotes = true
		row.Cells, err = lenient.Read()
		return start + lenient.InputOffset(), row.Line + strings.Count(strings.Join(row.Cells, ""), "\n"), err
	}
	line := "\n"
	for lines := bufio.NewReader(d.from(start)); line == "\n"; start += int64(len(line)) {
		if line, err = lines.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return 0, 0, err
		}
	}
	if d.separator == '\t' {
		// Many programs write tabs between cells and give quotes no meaning.
		row.Cells = strings.Split(strings.TrimSuffix(line, "\n"), "\t")
	} else {
		row.Problem = `a cell's quotes do not match; close them, and write a " inside them as ""`
	}
	return start, row.Line, nil
}
