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
	case 'a' <= r && r <= 'z':
		return spaced
	case isKanji(r) || isHiragana(r) || isKatakana(r):
		return japanese
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r):
		return spaced
	}
	return separator
}

func isKanji(r rune) bool {
	return '\u4e00' <= r && r <= '\u9fff' || r >= '々' && !isHiragana(r) && unicode.Is(unicode.Han, r)
}

func isHiragana(r rune) bool { return 'ぁ' <= r && r <= 'ゖ' }
func isKatakana(r rune) bool { return 'ァ' <= r && r <= 'ヺ' || r == 'ー' }

// each calls emit with every term of text, repeats included.
func (a *Analyzer) each(text string, emit func(term string)) {
	text = norm.NFKC.String(text) + " "
	start, current := 0, separator
	for i, r := range text {
		next := scriptOf(r)
		if next == current {
			continue
		}
		if current == japanese {
			eachPair(text[start:i], emit)
		} else if current == spaced && i-start <= maxWord {
			for _, term := range a.termsOf(text[start:i]) {
				emit(term)
			}
		}
		start, current = i, next
	}
}

// eachPair covers a script without spaces by its pairs of characters, and by
// single kanji, many of which are words.
func eachPair(run string, emit func(term string)) {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 {
			emit(run[previous:end])
		}
		if isKanji(r) {
			emit(run[i:end])
		}
		previous = i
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
		if part = strings.ToLower(part); len(part) > 1 && !stopWords()[part] {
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
