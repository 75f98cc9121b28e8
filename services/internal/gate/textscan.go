package gate

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

// textScan learns what the file gate needs in one pass and bounded memory.
type textScan struct {
	phrases []string
	// firstLine says where each phrase that was found first begins.
	firstLine       map[string]int
	words           plaintext.Words
	hasContent      bool
	unknownEncoding bool
}

func newTextScan(phrases []string) *textScan {
	return &textScan{phrases: phrases, firstLine: map[string]int{}}
}

func (s *textScan) read(text io.Reader) error {
	// The window keeps the end of the last piece, for a phrase that spans two.
	var window []byte
	overlap, windowLine := 0, 1
	for _, phrase := range s.phrases {
		overlap = max(overlap, len(phrase))
	}
	newline := []byte("\n")
	return plaintext.EachPiece(text, func(piece []byte) {
		s.words.Add(piece)
		s.hasContent = s.hasContent || len(bytes.TrimSpace(piece)) > 0
		s.unknownEncoding = s.unknownEncoding || !utf8.Valid(piece)
		window = append(window, piece...)
		for _, phrase := range s.phrases {
			if s.firstLine[phrase] > 0 {
				continue
			}
			if at := bytes.Index(window, []byte(phrase)); at >= 0 {
				s.firstLine[phrase] = windowLine + bytes.Count(window[:at], newline)
			}
		}
		done := max(0, len(window)-overlap)
		windowLine += bytes.Count(window[:done], newline)
		window = append(window[:0], window[done:]...)
	})
}
