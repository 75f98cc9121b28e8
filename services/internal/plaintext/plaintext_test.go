package plaintext_test

import (
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

func TestPiecesSplitNoCharacterOrLineEnd(t *testing.T) {
	var whole strings.Builder
	text := plaintext.NewReader(iotest.OneByteReader(strings.NewReader(strings.Repeat("語\r\na\r", 400))))
	err := plaintext.EachPiece(iotest.OneByteReader(text), func(piece []byte) {
		if !utf8.Valid(piece) {
			t.Fatalf("the piece %q splits a character", piece)
		}
		whole.Write(piece)
	})
	if err != nil || whole.String() != strings.Repeat("語\na\r", 400) {
		t.Errorf("got %q, %v", whole.String(), err)
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]int{"": 0, "## don't stop --- 3.5%": 3, "今日は晴れです。": 4, "Goのサーバー、2台": 5} {
		var words plaintext.Words
		for _, r := range text {
			words.Add([]byte(string(r)))
		}
		if words.Count() != want {
			t.Errorf("%q has %d words, want %d", text, words.Count(), want)
		}
	}
}

func TestExcerptKeepsBothEndsWithoutColours(t *testing.T) {
	excerpt := plaintext.Excerpt{Limit: 39}
	excerpt.Add("\x1b[31mred\x1b[0m")
	if got := excerpt.String(); got != "red" {
		t.Errorf("got %q", got)
	}
	excerpt.Add(strings.Repeat("語", 100))
	excerpt.Add("end")
	if got := excerpt.String(); got != "red語?\n[…]\n?語語語語end" {
		t.Errorf("got %q", got)
	}
}
