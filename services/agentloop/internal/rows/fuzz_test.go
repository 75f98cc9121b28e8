package rows_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
)

// readAll checks what holds of any file: it is refused by its name, or each row has a problem or a text for every column.
func readAll(t *testing.T, content []byte) (all []rows.Row) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	table, err := rows.Open(path, rows.Options{Expected: []string{"id", "name"}})
	if err != nil {
		if !strings.HasPrefix(err.Error(), path+": ") {
			t.Fatalf("the error names no file: %v", err)
		}
		return nil
	}
	defer table.Close()
	for row, err := range table.All() {
		if err != nil {
			break
		}
		sound := len(row.Cells) == len(table.Columns) && utf8.ValidString(strings.Join(row.Cells, " "))
		if all = append(all, row); row.Number != len(all) || row.Problem == "" && !sound || row.Problem != "" && row.Cells != nil {
			t.Fatalf("under %q, got %#v", table.Columns, row)
		}
	}
	return all
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"id,name\n1,\"a\nb\"\n2,5\" disk\n3,\"open\n", "sep=;\nid;name\r\n1;\x82\xa0", "id\tname\n\"1\ta", `{"id":1,"name":{"a":[]}}` + "\n[\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) { readAll(t, content) })
}

func FuzzACellComesBackAsWritten(f *testing.F) {
	f.Add("a, \"b\";\n\t山田|")
	f.Fuzz(func(t *testing.T, cell string) {
		cell = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return -1
			}
			return r
		}, cell)
		var file bytes.Buffer
		want := []string{"1", cell}
		if err := csv.NewWriter(&file).WriteAll([][]string{{"id", "name"}, want}); err != nil {
			t.Fatal(err)
		}
		if got := readAll(t, file.Bytes()); len(got) != 1 || !slices.Equal(got[0].Cells, want) {
			t.Fatalf("got %#v from %q", got, &file)
		}
	})
}

// The sheet is varied inside a sound workbook, since nearly any change to the archive only breaks a checksum.
func FuzzSheet(f *testing.F) {
	f.Add(`<row><c t="str"><v>id</v></c><c t="inlineStr"><is><t>name</t></is></c></row><row r="3"><c r="A3" s="0"><v>1.5</v></c><c r="D3" t="s"><v>0</v></c></row>`)
	f.Add(`<row><c t="s"><v>-1</v></c><c s="-1"><v>1e9</v></c></row>`)
	saved, err := excelize.NewFile().WriteToBuffer()
	if err != nil {
		f.Fatal(err)
	}
	empty, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, sheet string) {
		var file bytes.Buffer
		book := zip.NewWriter(&file)
		for _, part := range empty.File {
			if part.Name != "xl/worksheets/sheet1.xml" {
				_ = book.Copy(part) // a Buffer never fails
			} else if to, err := book.CreateHeader(&zip.FileHeader{Name: part.Name}); err == nil {
				_, _ = io.WriteString(to, "<worksheet><sheetData>"+sheet+"</sheetData></worksheet>")
			}
		}
		if err := book.Close(); err != nil {
			t.Fatal(err)
		}
		readAll(t, file.Bytes())
	})
}

func TestAHeaderMayNotBeWiderThanASheet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wide.csv")
	if err := os.WriteFile(path, []byte(strings.Repeat("a,", 20_000)+"id\n1,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := read(t, path, rows.Options{}); !strings.Contains(got, "over 16384 columns") {
		t.Errorf("got %.100s", got)
	}
}
