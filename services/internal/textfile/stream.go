package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	utf16 "golang.org/x/text/encoding/unicode"
)

const sampleBytes = 64 << 10

// Copy is Decode for a file of any size. Damage is passed on as invalid UTF-8,
// so that it spoils one line and not the file.
func Copy(to io.Writer, from io.ReadSeeker) error {
	own, err := encodingOf(from)
	if err != nil {
		return err
	}
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	text, out := bufio.NewReader(own.NewDecoder().Reader(from)), bufio.NewWriter(to)
	for returns, lineStart := 0, true; ; {
		r, size, err := text.ReadRune()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		switch {
		case r == '\r':
			returns++
			continue
		case returns > 0 && r != '\n':
			_, _ = out.Write(bytes.Repeat([]byte{'\n'}, returns)) // Flush reports it
			lineStart = true
		}
		switch returns = 0; {
		case lineStart && (r == '\ufeff' || r == '\x1a'):
			continue
		case r == 0, r == utf8.RuneError && (size == 1 || own != encoding.Nop):
			_ = out.WriteByte(0xff)
		default:
			_, _ = out.WriteRune(r)
		}
		lineStart = r == '\n'
	}
}

// encodingOf judges by the lines that go beyond ASCII, however late they come.
func encodingOf(from io.Reader) (encoding.Encoding, error) {
	lines := bufio.NewReaderSize(from, sampleBytes)
	head, _ := lines.Peek(sampleBytes) // an error comes again below
	if order, ok := utf16Order(head); ok {
		return utf16.UTF16(order, utf16.IgnoreBOM), nil
	}
	if bytes.Count(head, []byte{0}) > len(head)/1000+1 {
		return nil, errBinary
	}
	var sample []byte
	for len(sample) < sampleBytes {
		line, err := lines.ReadBytes('\n')
		if bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) {
			sample = append(sample, line...)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	_, own, err := toUTF8(sample)
	if err == nil {
		return own, nil
	}
	if mostlyUTF8(sample) || bytes.Count(sample, []byte{'\n'}) <= 1 {
		return encoding.Nop, nil
	}
	return nil, errors.New("not text in UTF-8, UTF-16, Shift_JIS or Windows-1252")
}
