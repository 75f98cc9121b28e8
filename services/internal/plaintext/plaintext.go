// Package plaintext streams what an agent or a program wrote, in one form for searching and
// quoting. It refuses nothing, where package textfile, which is for people's files, may.
package plaintext

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// NewReader streams r as composed UTF-8 with no byte order mark and with LF
// line ends. It recognises UTF-16; any other bytes pass through.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(buffered.Size())
	if errors.Is(err, io.EOF) && !slices.ContainsFunc(head, func(b byte) bool { return b == 0 || b == '\r' || b >= utf8.RuneSelf }) {
		return buffered
	}
	// Any other error comes back with a Read.
	decoded := transform.NewReader(buffered, unicode.BOMOverride(unmarked(head[:min(len(head), 512)])))
	// A transform.Chain fails if one of its buffers fills up in the middle of a character.
	return transform.NewReader(transform.NewReader(decoded, lineEnds{}), norm.NFC)
}

// Normalize puts text in the form that NewReader gives, so that the two compare.
func Normalize(text string) string {
	if !strings.Contains(text, "\r") && norm.NFC.IsNormalString(text) {
		return text
	}
	return norm.NFC.String(strings.ReplaceAll(text, "\r\n", "\n"))
}

// unmarked tells UTF-16 that lacks its mark by the zero half of each ASCII character.
func unmarked(head []byte) transform.Transformer {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch enough := len(head) / 4; {
	case zeros[1] > enough && zeros[0] < zeros[1]/8+1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case zeros[0] > enough && zeros[1] < zeros[0]/8+1:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	default:
		return transform.Nop
	}
}

// lineEnds turns CRLF into LF.
type lineEnds struct{ transform.NopResetter }

func (lineEnds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if src[read] == '\r' {
			last := read+1 == len(src)
			if last && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if !last && src[read+1] == '\n' {
				continue
			}
		}
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		dst[written] = src[read]
		written++
	}
	return written, read, nil
}
