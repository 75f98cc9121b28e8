package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// resultRoom is the bytes for a result's main part: a page, or a list. With the rest it stays under 32 KiB.
const resultRoom = 24 << 10

// fit returns the first items whose JSON fits in room bytes, never as nil, and how many are left.
func fit[T any](items []T, room int) (fitting []T, left int) {
	fitting = []T{}
	for _, item := range items {
		text, _ := json.Marshal(item) // plain data always marshals
		if room -= len(text) + 1; room < 0 {
			break
		}
		fitting = append(fitting, item)
	}
	return fitting, len(items) - len(fitting)
}

// cut returns the start of text.
func cut(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes-len("…")], "") + "…"
}

// textPage is a writer that keeps one page of a text, however long that is.
type textPage struct {
	// Offset is where the page starts. If it is negative, the page is the text's last.
	Offset int
	kept   []byte
	total  int
}

func (p *textPage) Write(text []byte) (int, error) {
	if p.Offset < 0 {
		p.kept = append(p.kept, text[max(0, len(text)-resultRoom):]...)
		p.kept = p.kept[max(0, len(p.kept)-resultRoom):]
	} else {
		rest := text[min(len(text), max(0, p.Offset-p.total)):]
		p.kept = append(p.kept, rest[:min(len(rest), resultRoom-len(p.kept))]...)
	}
	p.total += len(text)
	return len(text), nil
}

// Text returns the page in whole characters. Unless that is all there is, a last line says where it lies.
func (p *textPage) Text() (string, error) {
	start, kept := p.Offset, p.kept
	switch {
	case p.total == 0:
		return "[empty]", nil
	case start >= p.total:
		return "", fmt.Errorf("offset %d is past the end; there are %d bytes", start, p.total)
	case start < 0:
		start = p.total - len(kept)
	}
	for n := 1; n < utf8.UTFMax && start > 0 && len(kept) > 0 && !utf8.RuneStart(kept[0]); n++ {
		start, kept = start+1, kept[1:]
	}
	for back := len(kept) - 1; start+len(kept) < p.total && back > len(kept)-utf8.UTFMax; back-- {
		if utf8.RuneStart(kept[back]) && !utf8.FullRune(kept[back:]) {
			kept = kept[:back]
			break
		}
	}
	text, end := strings.ToValidUTF8(string(kept), "?"), start+len(kept)
	switch {
	case end < p.total:
		return fmt.Sprintf("%s\n[bytes %d to %d of %d; for more, call again with offset %[3]d]", text, start, end, p.total), nil
	case start > 0:
		return fmt.Sprintf("%s\n[bytes %d to %d, the end]", text, start, end), nil
	}
	return text, nil
}
