package rows

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxColumns is a sheet's. Keys beyond it are data, not names.
const maxColumns = 16384

// readObjects reads JSON Lines, whose columns are all the keys that any line has.
func (t *Table) readObjects(text io.ReaderAt) error {
	places := map[string]int{}
	t.records = func(yield func(Row, error) bool) {
		lines := bufio.NewReader(io.NewSectionReader(text, 0, math.MaxInt64))
		for number, err := 1, error(nil); err == nil; number++ {
			var line []byte
			if line, err = lines.ReadBytes('\n'); err != nil && !errors.Is(err, io.EOF) {
				yield(Row{}, err)
				return
			}
			if line = bytes.TrimSpace(line); len(line) > 0 && !yield(t.object(number, line, places), nil) {
				return
			}
		}
	}
	first := ""
	for row, err := range t.records {
		if err != nil {
			return err
		}
		first = cmp.Or(first, row.Problem)
	}
	if len(t.Columns) == 0 && first != "" {
		return errors.New("no line holds a whole JSON object; write one on each line, as `jq -c '.[]'` does with an array")
	} else if len(t.Columns) == 0 {
		return errEmpty
	}
	return nil
}

// object adds the keys that are new to the columns. A value that is no string stays JSON, as it was written.
func (t *Table) object(number int, line []byte, places map[string]int) Row {
	refuse := func(problem string) Row { return Row{Line: number, Problem: problem} }
	if !utf8.Valid(line) {
		return refuse(damaged)
	}
	if err := json.Unmarshal(line, new(json.RawMessage)); err != nil {
		return refuse(fmt.Sprintf("it is not valid JSON: %v; write one whole object on the line", err))
	}
	if line[0] != '{' {
		return refuse(`it is no JSON object; write one, like {"name": "text"}`)
	}
	values := map[int]string{}
	for key, value := range gjson.ParseBytes(line).ForEach {
		place, known := places[Fold(key.Str)]
		if !known {
			if place = len(t.Columns); place == maxColumns {
				return refuse(fmt.Sprintf("the file has over %d different keys; give its lines the same ones", maxColumns))
			}
			places[Fold(key.Str)], t.Columns = place, append(t.Columns, strings.Clone(key.Str))
		}
		if _, twice := values[place]; twice {
			return refuse(fmt.Sprintf("it has the key %.60q twice; keep one", key.Str))
		}
		if values[place] = value.Raw; value.Type == gjson.String || value.Type == gjson.Null {
			values[place] = value.Str
		}
	}
	row := Row{Line: number, Cells: make([]string, len(t.Columns))}
	for place, value := range values {
		row.Cells[place] = value
	}
	return row
}
