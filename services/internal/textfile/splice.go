package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"
)

var lineEnd = regexp.MustCompile(`\r\r\n|\r\n|\r|\n`)

// Splice replaces the bytes [from, to) of Decode's text, and returns the file
// with its own encoding, byte-order mark and line ends.
func Splice(content []byte, from, to int, with string) ([]byte, error) {
	raw, own, err := toUTF8(content)
	if err != nil {
		return nil, err
	}
	if again, err := own.NewEncoder().Bytes([]byte(raw)); err != nil || !bytes.Equal(again, content) {
		return nil, errors.New("its encoding cannot be kept; save it as UTF-8")
	}
	with = strings.ReplaceAll(with, "\n", cmp.Or(lineEnd.FindString(raw), "\n"))
	spliced, err := own.NewEncoder().Bytes([]byte(raw[:rawOffset(raw, from)] + with + raw[rawOffset(raw, to):]))
	if err != nil {
		return nil, errors.New("its encoding lacks a character of the new text; reword that, or save the file as UTF-8")
	}
	return spliced, nil
}

func rawOffset(raw string, decoded int) int {
	at := len(raw) - len(strings.TrimLeft(raw, "\ufeff"))
	for ; decoded > 0 && at < len(raw); decoded-- {
		if raw[at] == '\r' {
			at += len(lineEnd.FindString(raw[at:]))
		} else {
			at++
		}
	}
	return at
}
