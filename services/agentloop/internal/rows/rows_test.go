package rows_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
)

// read returns the header and the rows, or the error, on one line.
func read(t *testing.T, path string, options rows.Options) string {
	t.Helper()
	table, err := rows.Open(path, options)
	if err != nil {
		return strings.TrimPrefix(err.Error(), path+": ")
	}
	defer table.Close()
	all := []string{strings.Join(table.Columns, "|")}
	for row, err := range table.All() {
		if err != nil {
			t.Fatal(err)
		}
		if row.Problem != "" {
			problem, _, _ := strings.Cut(row.Problem, ";")
			row.Cells = []string{fmt.Sprintf("line %d: %.30s", row.Line, problem)}
		}
		all = append(all, fmt.Sprintf("%d %s", row.Number, strings.Join(row.Cells, "|")))
	}
	return strings.Join(all, " / ")
}

func TestTextIsReadAsPeopleSaveIt(t *testing.T) {
	in := func(e encoding.Encoding, text string) string {
		encoded, _ := e.NewEncoder().String(text)
		return encoded
	}
	const plain, want = "id,name\n007,山田さん\n", "id|name / 1 007|山田さん"
	for name, c := range map[string]struct{ file, want string }{
		"bom.csv":          {"\ufeffid,name\r\n007,山田さん\r\n\x1a", want},
		"utf16.txt":        {in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "id\tname\r\n007\t山田さん\r\n"), want},
		"sjis.csv":         {in(japanese.ShiftJIS, plain), want},
		"late-sjis.csv":    {"id,name\n" + strings.Repeat(",\n", 70_000) + in(japanese.ShiftJIS, "007,山田さん"), want},
		"quoted.csv":       {"\"id\",\"name\"\r\n\"007\",\"山田さん\"\r\n", want},
		"quoted-semi.csv":  {"\"id\";\"name\"\n\"007\";\"山田さん\"", want},
		"quoted-title.csv": {"\"Leads\"\n\"id\"\t\"name\"\n\"007\"\t\"山田さん\"", want},
		"quoted-space.csv": {"\"id\", \"name\"\n\"007\", \"山田さん\"", want},
		"mac.csv":          {"id,name\r007,山田さん\r", want},
		"hint.csv":         {"sep=;\nid;name\n007;山田さん\n", want},
		"spaced.csv":       {"id, name\n007, \"山田さん\"\n", want},
		"title.csv":        {"Leads, May\nExported,today\n,\n" + plain, want},
		"joined.csv":       {plain + "\ufeffid,name\n8,b\n", want + " / 2 8|b"},
		"semicolons.csv":   {"id;name\n1,5;a, b\n\n ; \n2\n", "id|name / 1 1,5|a, b / 2 2|"},
		"break.csv":        {"id,name\r\n1,\"a\r\n\r\n\"\"b\"\"\"\r\n2, c \r\n", "id|name / 1 1|a\n\n\"b\" / 2 2| c "},
		"one.csv":          {"My list\n\nName\na;b\nc\n", "Name / 1 a;b / 2 c"},
		"inches.csv":       {"id,name\n1,5\" disk\n2,b\n", "id|name / 1 1|5\" disk / 2 2|b"},
		"quotes.tsv":       {"id\tname\n1\t\"Hi\" she said\n2\tb\n", "id|name / 1 1|\"Hi\" she said / 2 2|b"},
		"unclosed.csv":     {"id,name\n\n1,\"a\n2,b\n3,\"c\"\n4,d,e\n", "id|name / 1 line 3: a cell's quotes do not match / 2 2|b / 3 3|c / 4 line 6: it has 3 cells, and the header"},
		"damaged.csv":      {plain + "8,\xe5\xb1\n9,c\n", want + " / 2 line 3: it has bytes that are not text / 3 9|c"},
		"footer.csv":       {"id,name,x\n1,a\nEnd of list\n", "id|name|x / 1 1|a| / 2 line 3: it has one cell, and the heade"},
		"values.jsonl":     {"{\"id\": 1.50, \"name\": null}\n\n{\"ID\": 12345678901234567890, \"tags\": [\"a\"]}\n", "id|name|tags / 1 1.50|| / 2 12345678901234567890||[\"a\"]"},
		"bad.jsonl":        {"{\"id\": \"\\u5c71\"}\n[1]\n{\"id\": 1, \"id\": 2}\n{\"id\": 3}", "id / 1 山 / 2 line 2: it is no JSON object / 3 line 3: it has the key \"id\" twice / 4 3"},
		"array.json":       {"[\n  {\n    \"id\": 1\n  }\n]\n", "no line holds a whole JSON object; write one on each line, as `jq -c '.[]'` does with an array"},
		"empty.csv":        {"\n,,\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, []byte(c.file), 0o644); err != nil {
				t.Fatal(err)
			}
			if c.want == "" {
				c.want = "it is empty; give it a header that names the columns, and rows under it"
			}
			if got := read(t, path, rows.Options{Expected: []string{"name"}}); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestATitleIsPassedOverWhenNoColumnIsExpected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	for _, title := range []string{"", "Leads\n", "Leads;;\n;;\nExported;today;\n"} {
		if err := os.WriteFile(path, []byte(title+"a;b;c\n1;2;3\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := read(t, path, rows.Options{}); got != "a|b|c / 1 1|2|3" {
			t.Errorf("under %q: %s", title, got)
		}
	}
}

func TestAWorkbookIsReadAsItIsDisplayed(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	errs := []error{book.SetCellValue("Sheet1", "A1", "Read me first")}
	for _, sheet := range []string{"May", "June"} {
		_, err := book.NewSheet(sheet)
		errs = append(errs, err, book.SetCellValue(sheet, "A1", "Leads"),
			book.SetSheetRow(sheet, "A3", &[]any{"name", "code", "padded", "day", "share", "phone"}),
			book.SetSheetRow(sheet, "A5", &[]any{sheet, "007", 7, time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), 0.25, 819012345678, "a note"}))
		for cell, style := range map[string]*excelize.Style{"C5": {CustomNumFmt: new("000")}, "D5": {NumFmt: 14}, "E5": {NumFmt: 9}} {
			id, err := book.NewStyle(style)
			errs = append(errs, err, book.SetCellStyle(sheet, cell, cell, id))
		}
	}
	if err := errors.Join(append(errs, book.SaveAs(path))...); err != nil {
		t.Fatal(err)
	}
	for sheet, want := range map[string]string{
		"june": "name|code|padded|day|share|phone / 1 June|007|007|2026-01-02|25%|819012345678",
		"":     "several sheets could be meant; give --sheet one of: May, June",
		"July": `it has no sheet "July"; give --sheet one of: Sheet1, May, June`,
	} {
		if got := read(t, path, rows.Options{Sheet: sheet, Expected: []string{"name"}}); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
	if got := read(t, path, rows.Options{Expected: []string{"email"}}); !strings.Contains(got, "a note") {
		t.Errorf("where no sheet has the columns, got %q, and not the widest", got)
	}
}
