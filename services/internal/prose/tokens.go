package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type class int

const (
	sign class = iota
	word
	hiragana
	katakana
	kanji
)

// token is a word, or one Japanese character or sign. Spaces and hyphens make none.
type token struct {
	// text is folded: narrow, lower-case, unaccented, and hiragana for katakana.
	text string
	// base is a word without its inflection.
	base       string
	class      class
	start, end int
	// spaced says that white space comes before it.
	spaced bool
}

func tokenize(text string) []token {
	var (
		tokens  []token
		letters []byte
		spaced  bool
	)
	endWord := func() {
		if len(letters) > 0 {
			last := &tokens[len(tokens)-1]
			last.text, letters = string(letters), letters[:0]
			last.base = base(last.text)
		}
	}
	for start, end := 0, 0; start < len(text); start = end {
		end = start + max(1, norm.NFKC.NextBoundaryInString(text[start:], true))
		for _, r := range fold(text[start:end]) {
			inWord := len(letters) > 0
			switch class := classOf(r); {
			case unicode.In(r, unicode.Cf, unicode.Mn), r == '*':
			case unicode.IsSpace(r), r == '_', r == '・', r == '−', r != '—' && unicode.Is(unicode.Pd, r):
				endWord()
				spaced = spaced || unicode.IsSpace(r)
			case inWord && (class == word || r == '\'' && classOf(firstRune(text[end:])) == word):
				letters, tokens[len(tokens)-1].end = utf8.AppendRune(letters, r), end
			default:
				endWord()
				if class == word {
					letters = utf8.AppendRune(letters, r)
				} else if 'ァ' <= r && r <= 'ヶ' {
					r -= 'ァ' - 'ぁ'
				}
				tokens, spaced = append(tokens, token{text: string(r), class: class, start: start, end: end, spaced: spaced}), false
			}
		}
	}
	endWord()
	return tokens
}

// fold gives one character its plainest spelling.
func fold(character string) string {
	switch r := firstRune(character); {
	case len(character) == 1:
		return strings.ToLower(character)
	case strings.ContainsRune("‘’ʼ", r):
		return "'"
	case r == '“' || r == '”':
		return `"`
	case r == '™':
		return character
	case unicode.Is(unicode.Latin, r):
		return strings.ToLower(norm.NFKD.String(character))
	}
	return strings.ToLower(norm.NFKC.String(character))
}

func classOf(r rune) class {
	switch {
	case IsHiragana(r):
		return hiragana
	case IsKatakana(r):
		return katakana
	case IsKanji(r):
		return kanji
	case isWordRune(r):
		return word
	}
	return sign
}
