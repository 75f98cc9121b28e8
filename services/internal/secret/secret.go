// Package secret keeps keys and passwords out of logs, findings, cases and
// traces. It guards against accidents: a program that means to leak a value can
// always spell it another way.
package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Mark stands where a secret stood.
const Mark = "[secret]"

// Masker hides the values that it was given, and whatever has the shape of a
// secret. It is safe for concurrent use. A nil Masker masks by shape alone.
type Masker struct {
	// starts holds the first two bytes of every needle, so that most text costs
	// one look-up a byte.
	starts  [1 << 16]bool
	needles map[uint16][]needle
	// reach is the longest secret that is sure to be found whole in a long line.
	reach int
}

// needle is a known value's form, or the text that announces a shape.
type needle struct {
	text string
	// shape indexes shapes, or is known.
	shape int
}

const known = -1

// span is a secret at [start, end), recognised by the text that begins at from.
type span struct{ from, start, end int }

var byShape = build()

// New returns a Masker for values, also in their base64, URL and JSON forms. It
// ignores values under six bytes, which would match everywhere.
func New(values ...string) *Masker {
	if len(values) == 0 {
		return byShape
	}
	return build(values...)
}

func build(values ...string) *Masker {
	m := &Masker{needles: map[uint16][]needle{}, reach: 16 << 10}
	for i, shape := range shapes {
		m.add(needle{shape.prefix, i})
	}
	for _, value := range values {
		for _, form := range forms(value) {
			m.add(needle{form, known})
		}
	}
	return m
}

func (m *Masker) add(n needle) {
	key := pair(n.text[0], n.text[1])
	if !slices.Contains(m.needles[key], n) {
		m.starts[key], m.needles[key] = true, append(m.needles[key], n)
		m.reach = max(m.reach, len(n.text))
	}
}

func pair(a, b byte) uint16 { return uint16(a)<<8 | uint16(b) }

// Text returns text with Mark for each secret. Masking twice changes nothing more.
func (m *Masker) Text(text string) string {
	var out strings.Builder
	w := m.Writer(&out)
	_, _ = w.Write([]byte(text)) // a Builder never fails
	_ = w.Close()
	return out.String()
}

// mask repeats until nothing changes, since a mark can set free a token that
// was glued to the secret before it.
func (m *Masker) mask(line []byte) []byte {
	for {
		spans := m.find(line)
		if len(spans) == 0 {
			return line
		}
		masked := replace(line, append(spans, marks(line)...))
		if bytes.Equal(masked, line) {
			return line
		}
		line = masked
	}
}

func (m *Masker) find(line []byte) []span {
	var spans []span
	// A shape never reads the same text twice, which keeps the search linear.
	var readTo [len(shapes)]int
	for i := 0; i+1 < len(line); i++ {
		key := pair(line[i], line[i+1])
		if !m.starts[key] {
			continue
		}
		for _, n := range m.needles[key] {
			end := i + len(n.text)
			switch {
			case end > len(line) || string(line[i:end]) != n.text:
			case n.shape == known:
				spans = append(spans, span{i, i, end})
			case i >= readTo[n.shape]:
				found, ok := shapes[n.shape].match(line, i)
				if readTo[n.shape] = found.end; ok {
					spans = append(spans, found)
				}
			}
		}
	}
	return spans
}

// marks finds earlier marks, so that a value such as "secret" cannot nest them.
func marks(line []byte) []span {
	var spans []span
	for at := 0; ; at += len(Mark) {
		i := bytes.Index(line[at:], []byte(Mark))
		if i < 0 {
			return spans
		}
		at += i
		spans = append(spans, span{at, at, at + len(Mark)})
	}
}

// replace writes one mark for each group of overlapping spans.
func replace(line []byte, spans []span) []byte {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	out, done := make([]byte, 0, len(line)), 0
	for _, s := range spans {
		if s.start >= done {
			out = append(append(out, line[done:s.start]...), Mark...)
		}
		done = max(done, s.end)
	}
	return append(out, line[done:]...)
}
