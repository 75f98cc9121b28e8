package rank

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func isKanji(r rune) bool {
	return '\u4e00' <= r && r <= '\u9fff' || r >= '々' && !isHiragana(r) && unicode.Is(unicode.Han, r)
}

func isHiragana(r rune) bool { return 'ぁ' <= r && r <= 'ゖ' }
func isKatakana(r rune) bool { return 'ァ' <= r && r <= 'ヺ' || r == 'ー' }

// plainly unites the ways of writing one word: ウィンドウ and ウインドウ, ヴァリデーション
// and バリデーション, 3ヶ月 and 3か月. Like the English stop words, it drops those that
// only ask or are polite: cases seldom have them, so they would pass for rare.
var plainly = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"ヴァ", "バ", "ヴィ", "ビ", "ヴェ", "ベ", "ヴォ", "ボ", "ヴ", "ブ", "ェイ", "エー", "メイ", "メー", "レイ", "レー",
		"ァ", "ア", "ィ", "イ", "ゥ", "ウ", "ェ", "エ", "ォ", "オ", "ヶ月", "か月", "ヵ月", "か月", "カ月", "か月", "ケ月", "か月",
		"ですか", " ", "ますか", " ", "でしょうか", " ", "ください", " ", "下さい", " ", "でした", " ", "ました", " ", "です", " ", "ます", " ",
		"何", " ", "誰", " ", "どこ", " ", "いつ", " ", "なぜ", " ", "どのよう", " ", "どんな", " ",
	)
})

// okurigana are the endings that a compound may keep or drop: 申し込み, 申込.
const okurigana = "いきぎしちびみりえけげせてべめれ"

func eachJapanese(run string, emit func(term string)) {
	run = plainly().Replace(run)
	eachPair(run, emit)
	eachCompound(run, emit)
}

// eachPair covers a script without spaces by its pairs of characters, and by
// single kanji, which are what an inflected word keeps. A long-vowel mark that
// ends a word is dropped, so that サーバー meets サーバ.
func eachPair(run string, emit func(term string)) {
	// last and second are the characters before r, and start is where last begins.
	var last, second rune
	start := 0
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if r == ' ' || r == 'ー' && endsWord(run[end:]) && isKatakana(second) {
			last = 0
			continue
		}
		if last != 0 {
			emit(run[start:end])
		}
		if isKanji(r) {
			if emit(run[i:end]); isKanji(second) && isHiragana(last) && strings.ContainsRune(okurigana, last) {
				emit(string([]rune{second, r}))
			}
		}
		second, last, start = last, r, i
	}
}

// eachCompound emits each stretch of three or more kanji, or katakana, whole.
// Japanese changes script between words, so these are mostly terms of art.
func eachCompound(run string, emit func(term string)) {
	for _, inScript := range []func(rune) bool{isKanji, isKatakana} {
		for word := range strings.FieldsFuncSeq(run, func(r rune) bool { return !inScript(r) }) {
			if word = strings.TrimRight(word, "ー"); utf8.RuneCountInString(word) >= 3 {
				emit(word)
			}
		}
	}
}

func endsWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return !isKatakana(next)
}

// inKatakana spells a pair of hiragana the other way, so that ずれる meets ズレル and りんご meets リンゴ.
func inKatakana(term string) string {
	first, width := utf8.DecodeRuneInString(term)
	if !isHiragana(first) {
		return term
	}
	if second, _ := utf8.DecodeRuneInString(term[width:]); isHiragana(second) {
		return string([]rune{first + 'ァ' - 'ぁ', second + 'ァ' - 'ぁ'})
	}
	return term
}
