package prose

import (
	"slices"
	"strings"
)

const (
	adjectiveEndings = "い く かっ かろ けれ さ そう すぎ 過ぎ"
	suruEndings      = "する すれ すべ し され させ せず でき"
	// ichidanEndings follow the stem of a verb like 変える.
	ichidanEndings = "る れば ろ よう ない なか なく ず ます まし ませ た て られ させ"
)

// godanEndings holds, for each class of verb, its dictionary ending, its ending before ます, and the rest.
var godanEndings = [...]string{
	"う い わ え おう った って", "く き か け こう いた いて った って", "ぐ ぎ が げ ごう いだ いで", "す し さ せ そう",
	"つ ち た て とう った って", "ぬ に な ね のう んだ んで", "ぶ び ば べ ぼう んだ んで", "む み ま め もう んだ んで",
	"る り ら れ ろう った って",
}

// conjugate parts a phrase into its stem and the endings that may follow it.
// With no dictionary it goes by the last kana, and returns no endings if in doubt.
func conjugate(phrase []token) (stem []token, endings []string) {
	cut := func(ending string) bool {
		at := len(phrase) - len([]rune(ending))
		if at < 1 || spell(phrase[at:]) != ending || phrase[at].class != hiragana {
			return false
		}
		// A stem of one kana would be found everywhere.
		stem = phrase[:at]
		return at > 1 || stem[0].class == kanji
	}
	afterNoun := func() bool { return len(stem) > 1 && stem[len(stem)-1].class != hiragana }
	switch {
	case cut("する") && afterNoun():
		return stem, strings.Fields(suruEndings)
	case (cut("します") || cut("しました") || cut("した")) && afterNoun():
		return stem, strings.Fields(suruEndings + " す")
	case (cut("な") || cut("だ") || cut("です") || cut("である")) && afterNoun():
		return stem, nil
	case cut("ます") || cut("ました"):
		for _, class := range godanEndings {
			if forms := strings.Fields(class); afterNoun() || len(stem) < 2 {
				break
			} else if forms[1] == stem[len(stem)-1].text {
				return stem[:len(stem)-1], forms
			}
		}
		return stem, strings.Fields(ichidanEndings)
	case cut("い"):
		return stem, strings.Fields(adjectiveEndings)
	}
	for _, class := range godanEndings {
		forms := strings.Fields(class)
		// Two kana, like those of "まさに" or "すぐ", say too little to be taken for a verb's stem.
		if !cut(forms[0]) || len(stem) < 3 && !slices.ContainsFunc(stem, func(t token) bool { return t.class != hiragana }) {
			continue
		}
		if forms[0] == "る" {
			forms = append(forms, strings.Fields(ichidanEndings)...)
		}
		return stem, forms
	}
	// ユーザー is also written ユーザ.
	if n := len(phrase); n > 3 && phrase[n-1].text == "ー" {
		return phrase[:n-1], []string{"ー", ""}
	}
	return phrase, nil
}

func spell(tokens []token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.text)
	}
	return text.String()
}

// standsAlone reports whether text[from:to] is a word rather than a piece of
// one. Japanese marks no boundaries, so only short matches are doubted.
func standsAlone(text []token, from, to int, phrase []token) bool {
	joined := func(left, right int, class class) bool {
		return left >= 0 && right < len(text) && text[left].class == class && text[right].class == class && text[left].end == text[right].start
	}
	within := func(class class) bool { return joined(from-1, from, class) || joined(to-1, to, class) }
	switch length := to - from; {
	case length == 1 && within(kanji), length <= 3 && within(katakana):
		return false
	case length <= 3 && phrase[0].class == katakana && text[from].class == hiragana:
		// コスト is not in "そこすとっぷ", but ヤバい is やばい.
		return phrase[len(phrase)-1].class == hiragana || len(phrase) < length || !within(hiragana)
	}
	return true
}
