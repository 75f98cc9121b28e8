package textfile

import "strings"

// InertCell puts a ' before a CSV cell that a spreadsheet would run.
func InertCell(cell string) string {
	if strings.IndexAny(cell, "\t\r") == 0 || strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
