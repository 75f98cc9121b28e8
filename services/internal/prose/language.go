package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Language is a language's code.
type Language string

// Text is told by its script, so any language in Latin letters counts as English.
const (
	English  Language = "en"
	Japanese Language = "ja"
	// Other is text in another script, or with no letters.
	Other Language = ""
)

// LanguageOf returns the language that most of a text is in.
func LanguageOf(text string) Language {
	var latin, kana, han, other int
	for _, r := range text {
		switch {
		case IsHiragana(r) || IsKatakana(r):
			kana++
		case IsKanji(r):
			han++
		case unicode.Is(unicode.Latin, r):
			latin++
		case unicode.IsLetter(r):
			other++
		}
	}
	// A Japanese character says about as much as three Latin letters.
	japanese := 3 * (kana + han)
	// A Japanese heading may be all kanji; a long text without kana is Chinese.
	if han > 40 && kana*20 < han {
		japanese, other = 0, other+japanese
	}
	switch {
	case japanese > 0 && japanese >= max(latin, other):
		return Japanese
	case latin > other:
		return English
	}
	return Other
}

// Language returns the language that most of the body is in.
func (d Document) Language() Language {
	var text strings.Builder
	for _, block := range d.Blocks {
		text.WriteString(block.Text)
	}
	return LanguageOf(text.String())
}

// IsHiragana reports whether r is hiragana.
func IsHiragana(r rune) bool { return 'ぁ' <= r && r <= 'ゟ' }

// IsKatakana reports whether r is katakana of either width, or the long vowel mark.
func IsKatakana(r rune) bool {
	return 'ァ' <= r && r <= 'ヾ' && r != '・' || 'ｦ' <= r && r <= 'ﾟ'
}

// IsKanji reports whether r is a Chinese character.
func IsKanji(r rune) bool { return r >= '々' && unicode.Is(unicode.Han, r) }

func isJapanese(r rune) bool { return IsHiragana(r) || IsKatakana(r) || IsKanji(r) }

// isWide reports whether r belongs to writing that puts no space between words.
func isWide(r rune) bool {
	return isJapanese(r) || '\u3001' <= r && r <= '\u303f' || '！' <= r && r <= '･' || r == '・'
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// Words returns the words of an English text. A hyphenated word or a number is one.
func Words(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "--", " "), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("—–…/"+Gap, r)
	}) {
		if word := strings.TrimFunc(field, func(r rune) bool { return !isWordRune(r) }); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// Characters counts the letters and digits of a text, which is how Japanese measures length.
func Characters(text string) int {
	count := 0
	for _, r := range text {
		if isWordRune(r) {
			count++
		}
	}
	return count
}
