package outreach

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// tableOf takes the separator that gives the most columns, and passes over titles and empty rows.
func tableOf(text string) (best [][]string) {
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
		rows, _ := reader.ReadAll() // nothing is an error with lazy quotes
		rows = slices.DeleteFunc(rows, func(row []string) bool {
			return len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return strings.TrimSpace(cell) == "" })) < 2
		})
		if len(rows) > 1 && (best == nil || len(rows[0]) > len(best[0])) {
			best = rows
		}
	}
	return best
}

// isTable knows a table by its header, since an input's file has lost its name.
func isTable(text string) bool {
	rows := tableOf(text)
	return rows != nil && !strings.ContainsAny(strings.Join(rows[0], ""), ":：{") &&
		slices.ContainsFunc(rows[0], func(cell string) bool { return mergeLabel().MatchString(strings.TrimSpace(cell)) })
}

func rowFields(text string) ([]field, error) {
	rows := tableOf(text)
	if len(rows) != 2 {
		return nil, errors.New("a table must have a header and exactly one row, since a loop writes to one lead")
	}
	var fields []field
	for i, value := range rows[1][:min(len(rows[0]), len(rows[1]))] {
		fields = append(fields, field{strings.TrimSpace(rows[0][i]), value})
	}
	return fields, nil
}
