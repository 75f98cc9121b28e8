package citation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

var (
	markdownLink = lazy.Regexp(`!?\[([^\]\n]*)\]\([^)\s]*\)`)
	quoteMarker  = lazy.Regexp(`(?m)^[ >]*>`)
)

func fold(text string) string {
	return figure.Fold(quoteMarker().ReplaceAllString(markdownLink().ReplaceAllString(text, "$1"), ""))
}

// searchable is a text, and what is left of it without its typography.
type searchable struct {
	text, key string
	// offsets maps each byte of key to text.
	offsets []int32
	// pages are where each page starts in text.
	pages []int
}

func index(document source.Document) *searchable {
	var text strings.Builder
	var pages []int
	for _, page := range document.Pages {
		if document.Kind == source.CSV {
			page = spaceCells(page)
		}
		pages = append(pages, text.Len())
		text.WriteString(fold(page) + " ")
	}
	s := newSearchable(text.String())
	s.pages = pages
	return s
}

// spaceCells keeps the cells 120,450 from reading as one number.
func spaceCells(table string) string {
	head := table[:min(len(table), 4<<10)]
	if strings.Count(head, ";")+strings.Count(head, "\t") >= max(1, strings.Count(head, "\n")) {
		return table
	}
	var out strings.Builder
	quoted := false
	for _, r := range table {
		out.WriteRune(r)
		if quoted = quoted != (r == '"'); r == ',' && !quoted {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// newSearchable drops spaces, quotation marks, hyphens, bullets and emphasis, but
// not where that would change a number.
func newSearchable(text string) *searchable {
	s := &searchable{text: text}
	var key []byte
	parted := false
	for at, r := range text {
		switch {
		case r == ' ' || r == figure.GroupSpace || strings.ContainsRune("\"'`*_|\\•▪◦‣", r),
			r == '-' && !startsNumber(strings.TrimLeft(text[at+1:], " ")):
			parted = true
			continue
		case parted && unicode.IsDigit(r) && len(key) > 0 && unicode.IsDigit(rune(key[len(key)-1])):
			key, s.offsets = append(key, ' '), append(s.offsets, int32(at))
		}
		key, parted = utf8.AppendRune(key, r), false
		for len(s.offsets) < len(key) {
			s.offsets = append(s.offsets, int32(at))
		}
	}
	s.key = string(key)
	return s
}

func startsNumber(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsDigit(first) || unicode.Is(unicode.Sc, first)
}

// span is a passage's place in a searchable's text.
type span struct{ start, end int }

// find yields each place that has key. Its first letter may differ in case, as a quote's often does.
func (s *searchable) find(key string, yield func(span) bool) {
	first, size := utf8.DecodeRuneInString(key)
	for _, initial := range slices.Compact([]rune{first, unicode.ToLower(first), first, unicode.ToUpper(first)}) {
		wanted := string(initial) + key[size:]
		for from := 0; ; from++ {
			at := strings.Index(s.key[from:], wanted)
			if at < 0 {
				break
			}
			if from += at; !yield(s.spanOf(from, from+len(wanted))) {
				return
			}
		}
	}
}

func (s *searchable) spanOf(from, to int) span {
	last := int(s.offsets[to-1])
	_, size := utf8.DecodeRuneInString(s.text[last:])
	return span{int(s.offsets[from]), last + size}
}

// pageAt counts from 1.
func (s *searchable) pageAt(offset int) int {
	page, _ := slices.BinarySearch(s.pages, offset+1)
	return page
}

// around widens a span by about margin bytes on each side.
func (s *searchable) around(at span, margin int) span {
	at = span{max(0, at.start-margin), min(len(s.text), at.end+margin)}
	for at.start > 0 && (!utf8.RuneStart(s.text[at.start]) || isLetter(s.text[at.start-1]) && isLetter(s.text[at.start])) {
		at.start--
	}
	for at.end < len(s.text) && (!utf8.RuneStart(s.text[at.end]) || isLetter(s.text[at.end-1]) && isLetter(s.text[at.end])) {
		at.end++
	}
	return at
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// read returns a passage's figures as the source has them, or the figure or word that it cuts.
func (s *searchable) read(at span) (figures []figure.Figure, cut string) {
	const margin = 80
	wide := s.around(at, margin)
	for _, f := range figure.Find(s.text[wide.start:wide.end]) {
		switch start, end := wide.start+f.Start, wide.start+f.End; {
		case at.start <= start && end <= at.end:
			figures = append(figures, f)
		case start < at.end && at.start < end && !f.Weak:
			return nil, f.Text
		}
	}
	// The end of "can't" turns the sense, where that of "company's" does not.
	whole := s.around(at, 0)
	if strings.HasPrefix(s.text[whole.end:], "'t") {
		whole.end += len("'t")
	}
	if whole != at {
		return nil, s.text[whole.start:whole.end]
	}
	return figures, ""
}

// nearest returns the passage that shares the longest start or end with key, if that is much of it.
func (s *searchable) nearest(key string) string {
	for length := min(len(key)-1, 400); length >= max(8, min(len(key)/4, 40)); length = length * 3 / 4 {
		from := strings.Index(s.key, key[:length])
		if tail := strings.Index(s.key, key[len(key)-length:]); from < 0 && tail >= 0 {
			from = max(0, tail+length-len(key))
		}
		if from >= 0 {
			at := s.around(s.spanOf(from, min(len(s.key), from+len(key))), 6)
			return strings.TrimSpace(s.text[at.start:at.end])
		}
	}
	return ""
}
