package textfile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

func TestDecodeReadsWhatEditorsSave(t *testing.T) {
	const mixed, western = "# 件名: 丸め誤差\n- Do: round once\n", "Don’t pay the café “twice”\n"
	for name, test := range map[string]struct {
		as   encoding.Encoding
		text string
	}{
		"UTF-8":            {unicode.UTF8, mixed},
		"UTF-8 with BOM":   {unicode.UTF8BOM, mixed},
		"UTF-16LE":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), mixed},
		"UTF-16BE":         {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), mixed},
		"UTF-16LE, no BOM": {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), mixed},
		"UTF-16BE, no BOM": {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), mixed},
		"Shift_JIS":        {japanese.ShiftJIS, mixed},
		"Shift_JIS kanji":  {japanese.ShiftJIS, "role: 校正者\n"},
		"Windows-1252":     {charmap.Windows1252, western},
		"one curly quote":  {charmap.Windows1252, "Don’t\n"},
		"empty":            {unicode.UTF8, ""},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved, err := test.as.NewEncoder().String(strings.ReplaceAll(test.text, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode([]byte(saved)); err != nil || got != test.text {
				t.Errorf("%s with %q: got %q, %v", name, end, got, err)
			}
		}
	}
}

func TestDecodeRefusesWhatIsNotText(t *testing.T) {
	for content, want := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": "binary",
		"title\x00\x00\x00":                   "binary",
		"\xff\xfe\x00\xd8x":                   "binary",
		"# 丸め誤差\n途中で切れ\xe3\x81":               "line 2",
		"ok\n\xff\xfd\xfc\x80\x81\n":          "line 2",
	} {
		if got, err := Decode([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) = %q, %v; want an error with %q", content, got, err, want)
		}
	}
}
