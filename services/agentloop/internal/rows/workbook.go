package rows

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A part of a workbook that is larger than this is read from the disk.
const maxPartInMemory = 1 << 20

// openWorkbook reads cells as they are displayed. A date whose look depends on the reader's country is ISO.
func openWorkbook(file *os.File, options Options) (*Table, error) {
	if err := checkSwelling(file); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(file, excelize.Options{ShortDatePattern: "yyyy-mm-dd", UnzipXMLSizeLimit: maxPartInMemory})
	if err == nil && book.SheetCount == 0 {
		err = errors.Join(errors.New("it has no sheet"), book.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("it is no xlsx workbook (%w); save it as .xlsx or as CSV", err)
	}
	table := &Table{close: book.Close}
	if err := table.readSheet(book, options); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return table, nil
}

// checkSwelling refuses a zip bomb by the sizes that it declares, to which the zip reader then holds it.
func checkSwelling(file *os.File) error {
	const times, spare = 100, 4 << 20
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, _ := zip.NewReader(file, info.Size())
	if archive == nil {
		return nil // Opening it says why.
	}
	room := times*uint64(info.Size()) + spare
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return fmt.Errorf("it unpacks to over %d times its size, the limit for a workbook; save it as CSV", times)
		}
		room -= part.UncompressedSize64
	}
	return nil
}

// readSheet takes the sheet that was asked for, or else the only visible one that has the expected columns.
func (t *Table) readSheet(book *excelize.File, options Options) error {
	all := book.GetSheetList()
	sheets := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		if options.Sheet != "" {
			return Fold(name) != Fold(options.Sheet)
		}
		visible, _ := book.GetSheetVisible(name) // the name is the book's own
		return !visible
	})
	if len(sheets) == 0 {
		return fmt.Errorf("it has no sheet %q; give --sheet one of: %s", options.Sheet, strings.Join(all, ", "))
	}
	var (
		best   header
		equals []string
	)
	for _, sheet := range sheets {
		switch found, err := findHeader(sheetRecords(book, sheet), options.Expected); {
		case errors.Is(err, errEmpty):
		case err != nil:
			return err
		case equals == nil || found.named > best.named:
			best, equals = found, []string{sheet}
		case best.named == 0 && len(options.Expected) > 0:
			// None will do, and the caller will say which columns the likeliest lacks.
			if width(found.Cells) > width(best.Cells) {
				best, equals = found, []string{sheet}
			}
		case found.named == best.named:
			equals = append(equals, sheet)
		}
	}
	if len(equals) == 0 {
		return errEmpty
	} else if len(equals) > 1 {
		return fmt.Errorf("several sheets could be meant; give --sheet one of: %s", strings.Join(equals, ", "))
	}
	t.take(sheetRecords(book, equals[0]), best)
	// A note beside the table is no separator gone astray.
	t.ragged = true
	return nil
}

func sheetRecords(book *excelize.File, sheet string) records {
	return func(yield func(Row, error) bool) {
		lines, err := book.Rows(sheet)
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer lines.Close()
		for line := 1; lines.Next(); line++ {
			cells, err := lines.Columns()
			if !yield(Row{Line: line, Cells: cells}, err) || err != nil {
				return
			}
		}
		if err := lines.Error(); err != nil {
			yield(Row{}, err)
		}
	}
}
