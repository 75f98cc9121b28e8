package plaintext_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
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

func TestLongContentIsReadWholeWhereverItsBuffersEnd(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded, so that it repeats
		var prose, noise []byte
		for range 100_000 {
			prose = append(prose, []string{"語", "か\u3099", "e\u0301", "a", " ", "\r\n", "😀"}[random.IntN(7)]...)
			noise = binary.BigEndian.AppendUint32(noise, random.Uint32())
		}
		want := strings.NewReplacer("か\u3099", "が", "e\u0301", "é", "\r\n", "\n").Replace(string(prose))
		if got, err := io.ReadAll(plaintext.NewReader(bytes.NewReader(prose))); err != nil || string(got) != want {
			t.Errorf("seed %d: read %d bytes of %d, %v", seed, len(got), len(want), err)
		}
		if got := plaintext.Normalize(string(prose)); got != want {
			t.Errorf("seed %d: normalized %d bytes of %d", seed, len(got), len(want))
		}
		if _, err := io.Copy(io.Discard, plaintext.NewReader(bytes.NewReader(noise))); err != nil {
			t.Errorf("seed %d: random bytes gave %v", seed, err)
		}
	}
}
