package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord keeps out encoded data, which nobody searches for.
const maxWord = 96

// Analyzer turns text into terms. It remembers the words that it has met, so
// use one for many documents. It is not safe for concurrent use.
type Analyzer struct {
	words map[string][]string
	// uses and position are Analyze's scratch space.
	uses     []use
	position map[termID]int
}

// NewAnalyzer returns an Analyzer that has met no word.
func NewAnalyzer() *Analyzer {
	return &Analyzer{words: map[string][]string{}, position: map[termID]int{}}
}

type script int

const (
	separator script = iota
	spaced
	japanese
)

func scriptOf(r rune) script {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9', r == '_':
		return spaced
	case r < utf8.RuneSelf:
		return separator
	case isKanji(r) || isHiragana(r) || isKatakana(r):
		return japanese
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return spaced
	}
	return separator
}

// each calls emit with every term of text, repeats included.
func (a *Analyzer) each(text string, emit func(term string)) {
	text = norm.NFKC.String(text) + " "
	eachPath(text, emit)
	start, current := 0, separator
	for i, r := range text {
		next := scriptOf(r)
		if next == current {
			continue
		}
		if current == japanese {
			eachJapanese(text[start:i], emit)
		} else if current == spaced && i-start <= maxWord {
			for _, term := range a.termsOf(text[start:i]) {
				emit(term)
			}
		}
		start, current = i, next
	}
}

// termsOf returns the stems of an identifier's parts and of the whole, so that
// localStorage meets local_storage, localstorage and "local storage".
func (a *Analyzer) termsOf(word string) []string {
	terms, met := a.words[word]
	if met {
		return terms
	}
	parts := identifierParts(word)
	if len(parts) > 1 {
		parts = append(parts, strings.Join(parts, ""))
	}
	for _, part := range parts {
		if part = strings.ToLower(part); (len(part) > 1 || unicode.IsDigit(rune(part[0]))) && !stopWords()[part] {
			stem := snowballstem.NewEnv(part)
			english.Stem(stem)
			terms = append(terms, stem.Current())
		}
	}
	a.words[word] = terms
	return terms
}

func identifierParts(word string) []string {
	var parts []string
	for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' }) {
		start, previous := 0, rune(0)
		for i, r := range piece {
			if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(previous) || startsWord(piece[i+utf8.RuneLen(r):])) {
				parts, start = append(parts, piece[start:i]), i
			}
			previous = r
		}
		parts = append(parts, piece[start:])
	}
	return parts
}

// startsWord tells the S of HTTPServer from the L of URLs, by what follows it.
func startsWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(next) && rest != "s"
}
