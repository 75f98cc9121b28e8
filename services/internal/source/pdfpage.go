package source

import (
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	// PDFium marks a hyphen that ends a line, and drops the line's end.
	pdfMarks = strings.NewReplacer("\x00", "", "\r\n", "\n", "\r", "\n", "\f", "\n", "\x02", "-\n", "\ufffe", "-\n")
	// column is vertical writing, which comes as one character to a line.
	column = lazy.Regexp(`(?m)^(?:[^\x00-\x7f０-９]\n){3,}[^\x00-\x7f]$`)
	// symbolBullet is a character of Wingdings or Symbol, past their digits and signs.
	symbolBullet = lazy.Regexp(`(?m)^ *[\x{f040}-\x{f0ff}] `)
	superscripts = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")
)

// pageText returns a page's text as its reader would type it.
func pageText(reader pdfium.Pdfium, document references.FPDF_DOCUMENT, index int) (string, error) {
	loaded, err := reader.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}}})
	if err != nil {
		return "", err
	}
	page := textPage{reader, loaded.TextPage}
	characters, err := page.characters()
	if err == nil {
		err = page.raiseDigits(characters)
	}
	if err == nil {
		_, err = reader.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page.handle})
	}
	text := figure.Ideographs(strings.Map(printable, pdfMarks.Replace(string(characters))))
	text = symbolBullet().ReplaceAllString(text, "• ")
	return column().ReplaceAllStringFunc(text, func(lines string) string { return strings.ReplaceAll(lines, "\n", "") }), err
}

type textPage struct {
	reader pdfium.Pdfium
	handle references.FPDF_TEXTPAGE
}

// characters returns one for each of PDFium's indices.
func (p textPage) characters() ([]rune, error) {
	counted, err := p.reader.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.handle})
	if err != nil {
		return nil, err
	}
	characters := make([]rune, max(0, counted.Count))
	for i := range characters {
		found, err := p.reader.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.handle, Index: i})
		if err != nil {
			return nil, err
		}
		characters[i] = rune(min(found.Unicode, unicode.MaxRune))
	}
	return characters, nil
}

// raiseDigits writes those that are set small and high as superscripts. Otherwise
// 10²⁵ would be 1025, and 2022 with its second footnote 20222.
func (p textPage) raiseDigits(characters []rune) error {
	// base is the last character on the line itself, and mark the last one raised.
	base, mark := -1, -1
	for i, r := range characters {
		if !unicode.IsGraphic(r) || unicode.IsSpace(r) {
			continue
		}
		if digit := '0' <= r && r <= '9'; base >= 0 && (digit || mark > base) {
			at, err := p.place(i, base)
			if err != nil {
				return err
			}
			if digit && at.raised() {
				characters[i], mark = superscripts[r-'0'], i
				continue
			}
			if mark > base && at.level() { // PDFium takes the step back down for a new line
				if between := characters[mark+1 : i]; len(between) > 0 {
					clear(between)
					between[0] = ' '
				}
			}
		}
		base = i
	}
	return nil
}

// place is a character's size and distance from an earlier one, in that one's heights.
type place struct{ size, lift, gap float32 }

func (p place) raised() bool {
	return p.size < 0.8 && p.lift > 0.25 && p.lift < 0.8 && p.gap > -0.2 && p.gap < 1
}

func (p place) level() bool { return p.lift > -0.25 && p.lift < 0.25 && p.gap > 0 }

func (p textPage) place(index, baseIndex int) (place, error) {
	box, err := p.reader.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: index})
	if err != nil {
		return place{}, err
	}
	base, err := p.reader.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: baseIndex})
	if err != nil {
		return place{}, err
	}
	at, from := box.Rect, base.Rect
	height := from.Top - from.Bottom
	return place{(at.Top - at.Bottom) / height, (at.Bottom - from.Bottom) / height, (at.Left - from.Right) / height}, nil
}

func printable(r rune) rune {
	if unicode.IsControl(r) && !unicode.IsSpace(r) {
		return unicode.ReplacementChar
	}
	return r
}
