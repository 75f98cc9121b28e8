package batch

import (
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// A CSV's columns are the leading ones, the inputs, the middle ones and the outputs.
var (
	leading = []string{"row", "loop_id", "status"}
	middle  = []string{"tokens", "cost_usd", "error"}
	// A cell that is read back has only these line ends, so it is written with them.
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

const (
	inputPrefix  = "inputs."
	outputPrefix = "outputs."
)

func writeCSV(w io.Writer, all results, order []string) error {
	inputSet, outputSet, ascii := map[string]bool{}, map[string]bool{}, true
	note := func(texts ...string) {
		ascii = ascii && isASCII(strings.Join(texts, ""))
	}
	for r, err := range all {
		if err != nil {
			return err
		}
		note(r.Error)
		for name, text := range r.Inputs {
			inputSet[name] = true
			note(name, text)
		}
		for path, text := range r.Outputs {
			outputSet[path] = true
			note(path, orEmpty(text))
		}
	}
	inputs := slices.DeleteFunc(slices.Clone(order), func(name string) bool { return !inputSet[name] })
	inputs = append(inputs, slices.DeleteFunc(slices.Sorted(maps.Keys(inputSet)), func(name string) bool { return slices.Contains(order, name) })...)
	outputs := slices.Sorted(maps.Keys(outputSet))
	table := spreadsheet(w, ascii)
	own := slices.Concat(leading, middle)
	_ = table.Write(slices.Concat(leading, titles(inputs, inputPrefix, own), middle, titles(outputs, outputPrefix, slices.Concat(own, inputs))))
	for r, err := range all {
		if err != nil {
			return err
		}
		_ = table.Write(cellsOf(r, inputs, outputs))
	}
	table.Flush()
	return table.Error()
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// spreadsheet starts a table. Without a byte order mark, Excel misreads UTF-8.
func spreadsheet(w io.Writer, ascii bool) *csv.Writer {
	if !ascii {
		_, _ = io.WriteString(w, "\ufeff") // the table's Error reports it
	}
	return csv.NewWriter(w)
}

// titles prefixes only the names that would be mistaken.
func titles(names []string, prefix string, taken []string) []string {
	titles := slices.Clone(names)
	for i, name := range names {
		if slices.Contains(taken, name) || strings.HasPrefix(name, prefix) || textfile.InertCell(name) != name {
			titles[i] = prefix + name
		}
	}
	return titles
}

func cellsOf(r result, inputs, outputs []string) []string {
	cells := []string{strconv.Itoa(r.Row), r.LoopID, r.Status}
	for _, name := range inputs {
		cells = append(cells, r.Inputs[name])
	}
	cells = append(cells, strconv.FormatInt(r.Tokens, 10), strconv.FormatFloat(r.CostUSD, 'f', -1, 64), r.Error)
	for _, path := range outputs {
		cells = append(cells, orEmpty(r.Outputs[path]))
	}
	for i, cell := range cells {
		cells[i] = textfile.InertCell(lineEnds.Replace(cell))
	}
	return cells
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// readCSV reads what writeCSV wrote, even if a spreadsheet has sorted and saved it since.
func readCSV(path string) results {
	return func(yield func(result, error) bool) {
		if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
			return
		}
		table, err := rows.Open(path, rows.Options{Expected: slices.Concat(leading, middle)})
		if err != nil {
			yield(result{}, errForeign)
			return
		}
		defer table.Close()
		header, spend := table.Columns, slices.Index(table.Columns, middle[0])
		if spend < len(leading) || !slices.Equal(header[:len(leading)], leading) || !slices.Equal(header[spend:min(spend+len(middle), len(header))], middle) {
			yield(result{}, errForeign)
			return
		}
		for row, err := range table.All() {
			// The engine is asked about a row that cannot be read.
			if row.Problem == "" && (err != nil && !yield(result{}, err) || err == nil && !yield(resultIn(row.Cells, header, spend), nil)) {
				return
			}
		}
	}
}

func resultIn(cells, header []string, spend int) result {
	r := result{Row: 1, LoopID: cells[1], Status: cells[2], Inputs: map[string]string{}, Outputs: map[string]*string{}, Error: cells[spend+2]}
	// A figure that a person has spoiled counts as nothing.
	r.Tokens, _ = strconv.ParseInt(cells[spend], 10, 64)
	r.CostUSD, _ = strconv.ParseFloat(strings.Replace(cells[spend+1], ",", ".", 1), 64)
	for i := len(leading); i < len(cells); i++ {
		if i < spend {
			r.Inputs[strings.TrimPrefix(header[i], inputPrefix)] = cells[i]
		} else if i >= spend+len(middle) && cells[i] != "" {
			r.Outputs[strings.TrimPrefix(header[i], outputPrefix)] = &cells[i]
		}
	}
	return r
}
