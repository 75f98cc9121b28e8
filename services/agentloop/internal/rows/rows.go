// Package rows streams a table as people save it: CSV, TSV, JSON Lines or xlsx.
package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/spool"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Row is one row of data.
type Row struct {
	// Number counts the rows of data that are not blank, from 1.
	Number int
	// Line is where it starts in the file or the sheet.
	Line int
	// Cells has one text for each column.
	Cells []string
	// Problem says why the row cannot be read, in which case it has no cells.
	Problem string
	// Note is the text of a row whose problem is that it has only one cell.
	Note string
}

// Options say how to find the table in a file.
type Options struct {
	// Sheet names a workbook's sheet.
	Sheet string
	// Expected are names that the header may have. They tell it from a title.
	Expected []string
}

// Table is a private copy of a file, so that every reading gives the same rows.
type Table struct {
	// Columns are spelled as in the file. One without a name is empty.
	Columns []string

	records records
	// ragged lets a row have any number of cells. Those past the last column are dropped.
	ragged bool
	close  func() error
}

// records yields a file's rows from the top, unnumbered. An error is the last.
type records = iter.Seq2[Row, error]

// Fold returns the form in which names are compared: "First Name " is first_name.
func Fold(name string) string {
	name = strings.NewReplacer("\u200b", "", "\ufeff", "").Replace(norm.NFKC.String(name))
	return strings.Join(strings.Fields(strings.ToLower(name)), "_")
}

// Open finds a file's format and columns.
func Open(path string, options Options) (*Table, error) {
	table, err := open(path, options)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w; give a CSV, TSV, JSON Lines or xlsx file", path, failure.Err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func open(path string, options Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// It may be a pipe, which can be read only once.
	raw, err := spool.Fill(func(to io.Writer) error { _, err := io.Copy(to, file); return err })
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	switch start := head(raw); {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return openWorkbook(raw, options)
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook, or has a password; save it as .xlsx without one, or as CSV")
	case options.Sheet != "":
		return nil, errors.New("it is no xlsx workbook, so it has no sheets; leave --sheet out")
	}
	text, err := spool.Fill(func(to io.Writer) error { return textfile.Copy(to, raw) })
	if err != nil {
		return nil, fmt.Errorf("%w; save it as CSV in UTF-8, or as xlsx", err)
	}
	table := &Table{close: text.Close}
	extension := strings.ToLower(filepath.Ext(path))
	if slices.Contains([]string{".jsonl", ".ndjson", ".json"}, extension) || bytes.HasPrefix(bytes.TrimSpace(head(text)), []byte(`{"`)) {
		err = table.readObjects(text)
	} else {
		err = table.readDelimited(text, extension, options.Expected)
	}
	if err != nil {
		return nil, errors.Join(err, table.Close())
	}
	return table, nil
}

func head(file io.ReaderAt) []byte {
	start := make([]byte, 64)
	n, _ := file.ReadAt(start, 0) // a short file is no error
	return start[:n]
}

// All yields the rows in order. An error is the last that it yields.
func (t *Table) All() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		number := 0
		for row, err := range t.records {
			number++
			if row.Number = number; !yield(row, err) {
				return
			}
		}
	}
}

// Close removes the copy.
func (t *Table) Close() error { return t.close() }
