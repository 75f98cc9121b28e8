package outreach

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// term is a word, a figure or a name that can tell one text from another.
type term struct {
	text string
	name bool
}

// anyonesWords fit a message to any company.
var anyonesWords = sync.OnceValue(func() *prose.Matcher {
	return prose.NewMatcher(strings.Fields(`
	a an the and or but nor so if of to in on at by for from with without about into over under after before as than then that this these those
	it its they their them we our us you your he his she her i my me who which what when where why how there here
	is are was were be been being has have had do does did will would can could should may might must not no yes also just very more most much many
	some any all each every other another one out up down off only still now new recent recently currently last next first per since while because
	company business team customer client product service solution industry market work use make get help need want like look say said see know plan
	year month week day time today way thing people good great best big large small lead grow growth improve increase run take keep come go
	inc ltd llc corp co gmbh hi hello dear thanks thank regards quick question idea note follow
	会社 企業 貴社 御社 弊社 当社 同社 事業 業務 業界 市場 製品 商品 サービス ソリューション チーム ビジネス 顧客 客様 担当 担当者 導入 利用 使用 活用 提供 対応
	課題 改善 向上 効率 成長 現在 最近 今年 昨年 今後 今回 予定 検討 発表 実施 必要 連絡 提案 案内 相談 確認 場合 可能`)...)
})

var (
	// Capitalised words that follow each other are one name, and so is a firm with its legal form.
	termPattern = lazy.Regexp(`(?:株式会社|有限会社|合同会社)[\p{Han}\p{Katakana}ーA-Za-z]+|[\p{Han}\p{Katakana}ーA-Za-z]+?(?:株式会社|有限会社|合同会社|様|さん)|` +
		`\d+(?:[.,]\d+)*|\p{Lu}[\p{Latin}\d]*(?:[ &-]+\p{Lu}[\p{Latin}\d]*)*|\p{Latin}{3,}|\p{Han}{2,}|[\p{Katakana}ー]{2,}`)
	// A counter belongs to its number, and not to the word of two or four kanji after it, as in 2台増設.
	counted   = lazy.Regexp(`(\d)[台名人件社個本枚棟基回倍割円年月日]((?:\p{Han}{2}){1,2}(?:\P{Han}|$))`)
	legalForm = lazy.Regexp(`株式会社|有限会社|合同会社|様$|さん$`)
)

func termsOf(text string) []term {
	text = norm.NFKC.String(text)
	var terms []term
	add := func(found term) {
		if !isAnyones(found.text) && !slices.ContainsFunc(terms, func(known term) bool { return strings.EqualFold(known.text, found.text) }) {
			terms = append(terms, found)
		}
	}
	for _, word := range termPattern().FindAllString(counted().ReplaceAllString(text, "$1 $2"), -1) {
		switch letters := []rune(word); {
		case legalForm().MatchString(word):
			add(term{legalForm().ReplaceAllString(word, ""), true})
		case unicode.IsUpper(letters[0]):
			// A sentence's first word has a capital too.
			if first, rest, several := strings.Cut(word, " "); several && isAnyones(first) {
				word = rest
			}
			add(term{word, true})
		case prose.IsKanji(letters[0]) && len(letters) == 4:
			// Most such compounds are two words, which a message may part.
			add(term{text: string(letters[:2])})
			add(term{text: string(letters[2:])})
		default:
			add(term{text: word})
		}
	}
	return terms
}

func isAnyones(word string) bool {
	return word == "" || slices.ContainsFunc(anyonesWords().Find(word), func(match prose.Match) bool { return match.Text == word })
}

// thoseIn returns the terms that occur in a text, in any inflection.
func thoseIn(text string, terms []term) []term {
	text = norm.NFKC.String(text)
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool {
		if prose.LanguageOf(t.text) == prose.Japanese {
			return !strings.Contains(text, t.text)
		}
		return len(prose.NewMatcher(t.text).Find(text)) == 0
	})
}

func withoutThoseIn(text string, terms []term) []term {
	found := thoseIn(text, terms)
	return slices.DeleteFunc(terms, func(t term) bool { return slices.Contains(found, t) })
}
