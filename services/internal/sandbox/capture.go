package sandbox

import (
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"
)

// Capture is a writer that keeps the head and the tail of what it is given. It
// is safe for concurrent use.
type Capture struct {
	limit int

	mu    sync.Mutex
	total int64
	head  []byte
	// Once full, tail is a ring whose oldest byte is at oldest.
	tail   []byte
	oldest int
}

// NewCapture returns a Capture that keeps at most limit bytes.
func NewCapture(limit int64) *Capture {
	return &Capture{limit: int(max(limit, 0))}
}

// Write never fails.
func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(p))
	rest := fill(&c.head, c.limit/2, p)
	rest = fill(&c.tail, c.limit-c.limit/2, rest)
	for len(rest) > 0 && len(c.tail) > 0 {
		n := copy(c.tail[c.oldest:], rest)
		c.oldest, rest = (c.oldest+n)%len(c.tail), rest[n:]
	}
	return len(p), nil
}

func fill(buffer *[]byte, size int, p []byte) (rest []byte) {
	n := min(size-len(*buffer), len(p))
	*buffer = append(*buffer, p[:n]...)
	return p[n:]
}

// Bytes returns what was kept. If anything was dropped, a line in the middle
// says how much, unless the limit is too small even for that.
func (c *Capture) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := slices.Concat(c.head, c.tail[c.oldest:], c.tail[:c.oldest])
	room := c.limit - len(droppedLine(c.total))
	if c.total == int64(len(kept)) || room < 0 {
		return kept
	}
	end, start := room/2, len(kept)-room/2
	for range utf8.UTFMax - 1 { // Cut between characters.
		if end > 0 && !utf8.RuneStart(kept[end]) {
			end--
		}
		if start < len(kept) && !utf8.RuneStart(kept[start]) {
			start++
		}
	}
	return slices.Concat(kept[:end], droppedLine(c.total-int64(end+len(kept)-start)), kept[start:])
}

func droppedLine(size int64) []byte {
	return fmt.Appendf(nil, "\n[... %d bytes dropped ...]\n", size)
}
