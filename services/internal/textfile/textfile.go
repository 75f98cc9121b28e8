// Package textfile reads text as people's editors save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	utf16 "golang.org/x/text/encoding/unicode"
)

var (
	errBinary = errors.New("not text: it holds binary data")
	lineEnds  = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
)

// Decode returns content as UTF-8 with LF line ends and no byte-order mark. It
// reads UTF-8, UTF-16, Shift_JIS and Windows-1252, and refuses anything else.
func Decode(content []byte) (string, error) {
	text, _, err := toUTF8(content)
	if err != nil {
		return "", err
	}
	// Some Windows tools end a file with Ctrl-Z.
	text = strings.TrimRight(strings.TrimLeft(text, "\ufeff"), "\x1a")
	if strings.ContainsRune(text, 0) {
		return "", errBinary
	}
	if strings.ContainsRune(text, '\r') {
		text = lineEnds.Replace(text)
	}
	return text, nil
}

func toUTF8(content []byte) (string, encoding.Encoding, error) {
	if order, ok := utf16Order(content); ok {
		wide := utf16.UTF16(order, utf16.IgnoreBOM)
		if text, ok := decodeWhole(wide, content); ok {
			return text, wide, nil
		}
		return "", nil, errBinary
	}
	if utf8.Valid(content) {
		return string(content), encoding.Nop, nil
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return "", nil, errBinary
	}
	if !mostlyUTF8(content) {
		if text, ok := decodeWhole(japanese.ShiftJIS, content); ok && looksJapanese(text) {
			return text, japanese.ShiftJIS, nil
		}
		if text, ok := decodeWhole(charmap.Windows1252, content); ok && looksWestern(content) {
			return text, charmap.Windows1252, nil
		}
	}
	return "", nil, fmt.Errorf("not text: line %d has bytes that are neither UTF-8 nor Shift_JIS", firstInvalidLine(content))
}

func decodeWhole(from encoding.Encoding, content []byte) (string, bool) {
	text, err := from.NewDecoder().Bytes(content)
	return string(text), err == nil && !bytes.ContainsRune(text, utf8.RuneError)
}

// utf16Order goes by the byte-order mark or, without one, by where the zero
// halves of ASCII characters fall.
func utf16Order(content []byte) (utf16.Endianness, bool) {
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		return utf16.LittleEndian, true
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		return utf16.BigEndian, true
	case len(content)%2 != 0 || bytes.IndexByte(content, 0) < 0:
		return utf16.LittleEndian, false
	}
	var zeros [2]int
	for i, b := range content {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most, least := max(zeros[0], zeros[1]), min(zeros[0], zeros[1])
	regular := most >= 4 && most*20 >= len(content) && least*4 < most
	if zeros[0] > zeros[1] {
		return utf16.BigEndian, regular
	}
	return utf16.LittleEndian, regular
}

// mostlyUTF8 tells damaged UTF-8, which another encoding would turn into nonsense.
func mostlyUTF8(content []byte) bool {
	balance := 0
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		if size > 1 {
			balance += size
		} else if r == utf8.RuneError {
			balance -= 2
		}
		content = content[size:]
	}
	return balance > 0
}

// looksJapanese wants kana or two kanji in a row: a Western accent or curly
// quote and the letter after it also make one valid kanji.
func looksJapanese(text string) bool {
	afterKanji := false
	for _, r := range text {
		kanji := unicode.Is(unicode.Han, r)
		if '\u3000' <= r && r <= '\u30ff' || kanji && afterKanji {
			return true
		}
		afterKanji = kanji
	}
	return false
}

// looksWestern wants accents scattered among ASCII, not whole words of them.
func looksWestern(content []byte) bool {
	run := 0
	for _, b := range content {
		switch {
		case b == 0xff || b < '\t':
			return false
		case b < utf8.RuneSelf:
			run = 0
		default:
			if run++; run > 3 {
				return false
			}
		}
	}
	return true
}

func firstInvalidLine(content []byte) int {
	number := 0
	for line := range bytes.Lines(content) {
		if number++; !utf8.Valid(line) {
			break
		}
	}
	return number
}
