package figure

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// wholeRadicals are the supplementary ones that are also a character, which NFKC leaves alone.
	wholeRadicals = strings.NewReplacer(strings.Split("⺎兀⺒巳⺟母⺠民⻁虎⻄西⻆角⻑長⻘青⻝食⻣骨⻤鬼⻨麦⻩黄⻫斉⻭歯⻯竜⻲亀", "")...)
	// NFKC gives these their Chinese forms.
	japaneseRadicals = strings.NewReplacer("⼾", "戸", "⿊", "黒")
)

// Ideographs puts back the characters for which a PDF's font has named a
// dictionary's radical. The two look the same, and no search finds one by the other.
func Ideographs(text string) string {
	if !strings.ContainsFunc(text, isRadical) {
		return text
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) }) {
		text = japaneseRadicals.Replace(text)
	}
	return strings.Map(func(r rune) rune {
		if isRadical(r) {
			return []rune(norm.NFKC.String(string(r)))[0]
		}
		return r
	}, wholeRadicals.Replace(text))
}

func isRadical(r rune) bool { return '\u2e80' <= r && r <= '\u2fdf' }
