package plaintext

import (
	"unicode"
	"unicode/utf8"
)

// Words counts the words of a text that is fed to it piece by piece.
//
// A word is a run between spaces that has a letter or digit, so list markers
// and rules are none. Japanese and Chinese have no spaces: two of their
// characters count as a word, the ratio that translators quote by.
type Words struct {
	spaced, unspaced int
	inWord           bool
}

// Add counts the next piece, which must end between characters.
func (w *Words) Add(piece []byte) {
	for _, r := range string(piece) {
		switch {
		case r >= utf8.RuneSelf && isUnspaced(r):
			w.unspaced++
			w.inWord = false
		case unicode.IsSpace(r), r == '。', r == '、':
			w.inWord = false
		case !w.inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			w.spaced++
			w.inWord = true
		}
	}
}

// Count returns the words so far.
func (w *Words) Count() int {
	return w.spaced + (w.unspaced+1)/2
}

func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
