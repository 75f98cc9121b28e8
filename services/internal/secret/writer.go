package secret

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"sync"
)

// flushAt bounds the output held back during one large write.
const flushAt = 64 << 10

// Writer returns a writer that masks what it passes to out, just as Text would,
// however the writes are split. Each complete line is passed on before Write
// returns; Close passes on the rest and leaves out open. It is safe for
// concurrent use, but streams that may interleave within a line need one each.
func (m *Masker) Writer(out io.Writer) io.WriteCloser {
	return &writer{masker: cmp.Or(m, byShape), out: out}
}

type writer struct {
	masker *Masker
	out    io.Writer

	mu          sync.Mutex
	key         keyBlock
	line, ready []byte
	err         error
}

func (w *writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	limit := 4 * w.masker.reach
	for rest := p; len(rest) > 0 && w.err == nil; {
		piece := rest[:min(len(rest), limit-len(w.line))]
		newline := bytes.IndexByte(piece, '\n')
		if newline >= 0 {
			piece = piece[:newline+1]
		}
		w.line, rest = append(w.line, piece...), rest[len(piece):]
		if newline >= 0 {
			w.pass(len(w.line))
		} else if len(w.line) == limit {
			w.pass(w.cut())
		}
		if len(w.ready) >= flushAt {
			w.flush()
		}
	}
	if w.flush(); w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

func (w *writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pass(len(w.line))
	w.flush()
	return w.err
}

// pass masks the first n bytes that wait.
func (w *writer) pass(n int) {
	w.ready = append(w.ready, w.masker.mask(w.key.mask(w.line[:n]))...)
	w.line = append(w.line[:0], w.line[n:]...)
}

// cut chooses where to part a line that is too long to hold: early enough that
// a secret across that place is seen whole, and never within one.
func (w *writer) cut() int {
	cut := len(w.line) - w.masker.reach
	for at := cut; at > cut-w.masker.reach; at-- {
		if !alphanumeric(w.line[at-1]) {
			cut = at
			break
		}
	}
	spans := append(w.masker.find(w.line), marks(w.line)...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	from, end := 0, 0
	for _, s := range spans {
		if s.from >= end {
			if s.from >= cut {
				break
			}
			from = s.from
		}
		end = max(end, s.end)
	}
	if end <= cut {
		return cut
	}
	return cmp.Or(from, end)
}

func (w *writer) flush() {
	if len(w.ready) > 0 && w.err == nil {
		_, w.err = w.out.Write(w.ready)
	}
	w.ready = w.ready[:0]
}
