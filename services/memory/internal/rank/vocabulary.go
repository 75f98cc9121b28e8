package rank

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// stopWords are English grammar, which says nothing of a subject.
var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		an the this that these those some any each such both either other another
		me my we us our you your he him his she her it its they them their itself who whom whose which what
		am is are was were be been being has have had having do does did doing
		can could may might must shall should will would cannot
		aren couldn didn doesn don hasn haven isn shouldn wasn weren won wouldn ll re ve
		about as at by for from in into of on onto to with within via per
		and but or nor so if then than because while when where why how whether though although
		no not also just very too here there please`) {
		words[word] = true
	}
	return words
})

// commonplaces turn up in work on any subject. A large memory learns that from
// its own counts, but one of two cases cannot.
var commonplaces = sync.OnceValue(func() map[string]bool {
	terms := map[string]bool{}
	NewAnalyzer().each(`
		fix bug error fail failure pass test issue problem wrong broken work case stage gate loop cycle attempt agent
		write make use add get set give take keep run check change update create need want try see show return find
		new old first last next one two all only more most many same again still now never always instead
		before after out up over without between file code line name value result output input thing way time
		good bad true false go py js ts md txt src
		command exit status report expect got lib pkg internal
		修正 不具合 バグ エラー 失敗 成功 テスト 問題 作成 追加 変更 確認 使用 実行 対応 場合 方法 必要 結果 原因
		ファイル コード ケース ステージ ゲート 書く 書い 使う 直す 直し`,
		func(term string) { terms[term] = true })
	return terms
})

// substance says how far a shared term shows a shared subject, where an
// English content word is 1. A Japanese word yields several terms, which
// divide that among them.
func substance(term string) float64 {
	first, width := utf8.DecodeRuneInString(term)
	second, next := utf8.DecodeRuneInString(term[width:])
	switch {
	case strings.HasPrefix(term, pathMark), scriptOf(first) == japanese && width+next < len(term):
		// The words of a path and the pairs of a compound count already.
		return 0
	case commonplaces()[term]:
		return 0.15
	case scriptOf(first) != japanese:
		if len(term) < 3 && strings.Trim(term, "0123456789") == "" {
			return 0.15
		}
		return 1
	case width == len(term):
		return 0.15
	case isKanji(first) && isKanji(second):
		return 0.7
	case isKatakana(first) && isKatakana(second):
		return 0.35
	case isKanji(first) && isHiragana(second) && !strings.ContainsRune(particles, second):
		return 0.5
	}
	return 0.03
}

// particles follow a noun, as do the first sounds of する.
const particles = "のをにはがでともへやかなだすしさ"
