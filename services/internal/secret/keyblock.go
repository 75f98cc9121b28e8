package secret

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	keyBegins = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----$`)
	keyHeader = regexp.MustCompile(`(^[\s>+-]*|(Proc-Type|DEK-Info|Version|Comment): .*)$`)
)

// keyBlock follows a private key from line to line. The key may be quoted,
// indented or in a diff. It ends at the first line that is no part of a key, so
// code that only names the opening line loses nothing.
type keyBlock struct {
	open bool
	// column is where the last line of the key began, once inBody.
	column int
	inBody bool
}

func (k *keyBlock) mask(line []byte) []byte {
	if !k.open && !bytes.Contains(line, []byte("PRIVATE KEY")) {
		return line
	}
	text := withoutTrailer(line)
	start := len(text)
	for start > 0 && (alphanumeric(text[start-1]) || text[start-1] == '+' || text[start-1] == '/' || text[start-1] == '=') {
		start--
	}
	if start == 0 && len(text)%4 == 1 && text[0] == '+' { // A diff's sign.
		start++
	}
	switch size := len(text) - start; {
	case keyBegins.Match(text):
		*k = keyBlock{open: true}
	case !k.open:
	case !k.inBody && keyHeader.Match(text):
	case size >= 2*minPart || k.inBody && size > 0 && size%4 == 0 && start == k.column:
		k.inBody, k.column = true, start
		return slices.Concat(line[:start], []byte(Mark), line[len(text):])
	default:
		*k = keyBlock{}
	}
	return line
}

// withoutTrailer drops the line's end, and what closes a string in source code.
func withoutTrailer(line []byte) []byte {
	const closers = "\"'`,;\\ \t\r\n"
	if bytes.HasSuffix(bytes.TrimSpace(line), []byte(" +")) {
		line = line[:bytes.LastIndexByte(line, '+')]
	}
	return bytes.TrimSuffix(bytes.TrimRight(line, closers), []byte(`\n`))
}
