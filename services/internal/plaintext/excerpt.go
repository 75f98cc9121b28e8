package plaintext

import (
	"regexp"
	"strings"
)

// Excerpt keeps the start and the end of a program's output, in Limit bytes.
type Excerpt struct {
	Limit      int
	head, tail []byte
	cut        bool
}

const gap = "\n[…]\n"

// Add appends to the output.
func (e *Excerpt) Add(text string) {
	half := (e.Limit - len(gap)) / 2
	room := min(len(text), half-len(e.head))
	e.head = append(e.head, text[:room]...)
	e.tail = append(e.tail, text[room:]...)
	if extra := len(e.tail) - half; extra > 0 {
		e.tail, e.cut = e.tail[extra:], true
	}
}

// String returns what was kept, as valid UTF-8 without colours.
func (e *Excerpt) String() string {
	middle := ""
	if e.cut {
		middle = gap
	}
	return StripColors(strings.ToValidUTF8(string(e.head)+middle+string(e.tail), "?"))
}

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|\(B)`)

// StripColors removes a terminal's escape sequences.
func StripColors(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return escapeSequence.ReplaceAllString(text, "")
}
