package source_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentloop-dev/agentloop/services/internal/source"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func encode(t *testing.T, to encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := to.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestExtract(t *testing.T) {
	for _, c := range []struct{ name, content, contentType, want string }{
		{"a.txt", encode(t, japanese.ShiftJIS, "売上は増えた\r\n"), "", "売上は増えた\n"},
		{"a.csv", encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "年,売上\n"), "", "年,売上\n"},
		{"a.html", encode(t, japanese.EUCJP, `<meta http-equiv=content-type content="text/html; charset=EUC-JP"><p>売上`), "", "売上\n"},
		{"a.html", encode(t, japanese.ISO2022JP, `<meta charset=iso-2022-jp><p>売上`), "", "売上\n"},
		{"saved again.html", `<meta charset=Shift_JIS><p>売上`, "", "売上\n"},
		{"page", encode(t, charmap.Windows1251, "<p>Выручка"), "text/html; charset=windows-1251", "Выручка\n"},
		{"a.html", "<style>p{}</style><p>A <b>b</b>c\n&amp; <ruby>漢<rt>かん</rt></ruby><p hidden>x</p><table><td>1<td>2<tr><td>3</table>", "", "A bc & 漢\n1 2\n3\n"},
		// A predefined CMap and no embedded font; then ToUnicode, in object streams.
		{"a.pdf", fixture(t, "reportlab-cid.pdf"), "", "North 120 450\n\f[page 2]\n２０２５年度の売上高は"},
		{"download", fixture(t, "chromium.pdf"), "", "[page 1]\nSales rose.\n\f[page 2]\n売上高は１億円"},
	} {
		document, err := source.Extract(t.Context(), c.name, []byte(c.content), c.contentType)
		if got := document.String(); err != nil || got != c.want && (document.Kind != source.PDF || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

// typeset is a page with a power, a footnote's mark, a subscript and a table's row. Its
// font says that A is a radical and B a bullet of Wingdings, as word processors' fonts do.
const typeset = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R/Resources<</Font<<
/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>>>>>>> endobj
4 0 obj <<>> stream
BT /F 12 Tf 20 360 Td (over 10) Tj /F 8 Tf 5 Ts (25) Tj /F 12 Tf 0 Ts ( in 2022) Tj /F 8 Tf 5 Ts (3) Tj
/F 12 Tf 0 Ts 0 -30 Td (CO) Tj /F 8 Tf -2 Ts (2) Tj
/F 12 Tf 0 Ts 0 -30 Td (sales) Tj /F 8 Tf 90 4 Td (120) Tj
/F 12 Tf -90 -30 Td (B A) Tj ET
endstream endobj
5 0 obj <<>> stream
begincmap 1 begincodespacerange <00> <ff> endcodespacerange 2 beginbfchar <41> <2ed1> <42> <f06c> endbfchar endcmap
endstream endobj
trailer <</Root 1 0 R>>
`

func TestAPDFsTextIsWhatItsReaderSees(t *testing.T) {
	document, err := source.Extract(t.Context(), "a.pdf", []byte(typeset), "")
	const want = "[page 1]\nover 10²⁵ in 2022³\nCO2\nsales 120\n• 長\n"
	if got := document.String(); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestWhatHasNoTextIsRefusedByName(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"scan.pdf":   {fixture(t, "scan.pdf"), "has no text: it is a scan"},
		"locked.pdf": {fixture(t, "encrypted.pdf"), "is encrypted"},
		"cut.pdf":    {fixture(t, "chromium.pdf")[:900], "is damaged"},
		"empty.pdf":  {"", "is damaged"},
		"a.docx":     {"PK\x03\x04\x00\x00\xff", "is not text"},
		"app.html":   {"<script>draw()</script>", "has no text"},
	} {
		_, err := source.Extract(t.Context(), name, []byte(c.content), "")
		if _, ok := errors.AsType[*source.UnreadableError](err); !ok || !strings.HasPrefix(err.Error(), name+" "+c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
