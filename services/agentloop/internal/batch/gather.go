package batch

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Gather stacks a CSV file that each completed loop made into one table.
type Gather struct {
	// Output is the file's path in a loop, and File is the table's.
	Output, File string
}

// A gathered table starts with these, by which its lines are traced to their results.
var origin = leading[:2]

// GathersOf takes files by output. It refuses one that a gathering would destroy, or that is among others.
func GathersOf(files map[string]string, others ...string) (gathers []Gather, err error) {
	for _, output := range slices.Sorted(maps.Keys(files)) {
		file := files[output]
		switch {
		case !isCSV(output) || !isCSV(file):
			err = errors.New("both names must end in .csv, like outbox/sequence.csv=mail.csv")
		case slices.ContainsFunc(others, func(other string) bool { return absolute(other) == absolute(file) }):
			err = errors.New("the batch uses that file already; name another")
		default:
			err = checkGathered(file)
		}
		if err != nil {
			return nil, fmt.Errorf("--gather %s=%s: %w", output, file, err)
		}
		gathers, others = append(gathers, Gather{path.Clean(output), file}), append(others, file)
	}
	return gathers, nil
}

func absolute(file string) string {
	file, _ = filepath.Abs(file) // without a working folder, no file can be written either
	return file
}

// checkGathered lets only an earlier gathering be replaced, even if a spreadsheet has saved it since.
func checkGathered(name string) error {
	file, err := os.Open(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	names := strings.FieldsFunc(string(start), func(r rune) bool { return strings.ContainsRune("\ufeff\",;\t\r\n", r) })
	startsWith := func(header []string) bool { return slices.Equal(names[:min(len(names), len(header))], header) }
	if err == nil && len(start) > 0 && (!startsWith(origin) || startsWith(leading)) {
		return errors.New("the file holds something other than a gathered table; name another")
	}
	return err
}

// tableIn returns a result's lines, the header first, or none if it has no such table.
func (g Gather) tableIn(r result) [][]string {
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(orEmpty(r.Outputs[g.Output]), "\ufeff"))).ReadAll()
	if err != nil || len(lines) == 0 || len(slices.Compact(slices.Sorted(slices.Values(lines[0])))) < len(lines[0]) {
		return nil
	}
	return lines
}

// gather reads the results twice, to hold one at a time: for the columns, and for the lines.
func (b *Batch) gather(g Gather, all results) error {
	var (
		columns []string
		lacking int
		ascii   = true
	)
	for r, err := range all {
		if err != nil {
			return b.outError(err)
		}
		if lines := g.tableIn(r); lines != nil {
			columns = append(columns, slices.DeleteFunc(lines[0], func(name string) bool { return slices.Contains(columns, name) })...)
			ascii = ascii && isASCII(*r.Outputs[g.Output])
		} else if r.Status == completed {
			lacking++
		}
	}
	if lacking > 0 && len(columns) == 0 {
		return fmt.Errorf("--gather %s=%s: no completed row has a CSV at %[1]s; name one of the outputs in %[3]s, and run again", g.Output, g.File, b.Out)
	}
	if lacking > 0 {
		b.Display.Warn(fmt.Sprintf("%s leaves out %s whose %s is missing, or is no CSV with a name for each column; see the outputs in %s",
			g.File, progress.Count(lacking, "completed row"), g.Output, b.Out))
	}
	err := os.MkdirAll(filepath.Dir(g.File), 0o777)
	if err == nil {
		err = replace(g.File, func(w io.Writer) error { return g.write(spreadsheet(w, ascii), all, columns) })
	}
	if err != nil {
		return fmt.Errorf("--gather %s=%s: %w", g.Output, g.File, err)
	}
	return nil
}

func (g Gather) write(table *csv.Writer, all results, columns []string) error {
	_ = table.Write(slices.Concat(origin, titles(columns, outputPrefix, leading))) // the table's Error reports it
	for r, err := range all {
		if err != nil {
			return err
		}
		lines := g.tableIn(r)
		for _, line := range lines[min(1, len(lines)):] {
			cells := make([]string, len(columns))
			for i, name := range lines[0] {
				cells[slices.Index(columns, name)] = textfile.InertCell(line[i])
			}
			_ = table.Write(append([]string{strconv.Itoa(r.Row), r.LoopID}, cells...))
		}
	}
	table.Flush()
	return table.Error()
}
