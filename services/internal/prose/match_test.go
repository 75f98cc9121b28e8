package prose

import (
	"strings"
	"testing"
)

func TestMatcher(t *testing.T) {
	for _, c := range []struct{ phrase, found, spared string }{
		{"game-changer", "A Game Changer|gamechangers|ＧＡＭＥ－ＣＨＡＮＧＥＲ|game\nchanger|**game**-*changing*|game\u200b‑changer", "the game. Changer|`game-changer`|[a](/game-changer)"},
		{"leverage", "leveraged|Leveraging|leverages|lever\u00adage", "lever|deleverage"},
		{"synergies", "synergy|synergy's", "energy"},
		{"seamless", "seamlessly", "seam"},
		{"customer", "customers’", "custom|customize"},
		{"organic", "organically", "organization|organ"},
		{"utilize", "utilised|utilizing", "utility"},
		{"cheap", "cheaper|cheapest", "cheapskate"},
		{"easy", "easier|easily", "ease"},
		{"new", "newest", "news|renew"},
		{"hope", "hoping|hoped", "hop|hopping"},
		{"plan", "planned|plans", "plane"},
		{"ass", "an ass", "class|assess|as"},
		{"think outside the box", "thought outside the box|thinking outside-the-box", "think outside, the box"},
		{"in today's world,", "In today’s world we", "in the world"},
		{"email", "e-mail|E-mails", "mail"},
		{"apart", "apart", "a part"},
		{"cliché", "CLICHES", "click"},
		{"#1", "the ＃１ tool", "1 tool|a #10"},
		{"シナジー", "ｼﾅｼﾞｰ効果|しなじー|グループシナジー|シナ\nジー", "エナジー"},
		{"ゲームチェンジャー", "ゲーム・チェンジャー|ゲーム チェンジャ", "ゲーム"},
		{"プロ", "プロの技", "プログラム|アプローチ"},
		{"画期的な", "画期的です|**画期**的に", "画期"},
		{"すごい", "すごく|スゴかった|すごさ", "すごす"},
		{"寄り添う", "寄り添います|寄り添って|寄り添わない", "寄り道"},
		{"変える", "変えた|変えます|変えられる", "変わる|大変"},
		{"実現する", "実現します|実現された", "実現性"},
		{"させていただきます", "させていただく|させていただいた", "させていた"},
		{"DX", "ＤＸを進める|社内DX", "DXF"},
		{"神", "神の技", "神社|精神"},
	} {
		matcher := NewMatcher(c.phrase)
		for text := range strings.SplitSeq(c.found, "|") {
			if got := matcher.In(ParseMarkdown(text).Blocks...); len(got) != 1 {
				t.Errorf("%q in %q: got %+v, want one", c.phrase, text, got)
			}
		}
		for text := range strings.SplitSeq(c.spared, "|") {
			if got := matcher.In(ParseMarkdown(text).Blocks...); len(got) != 0 {
				t.Errorf("%q in %q: got %+v, want none", c.phrase, text, got)
			}
		}
	}
}

func TestAMatchNamesItsPhraseWordsAndLine(t *testing.T) {
	matcher := NewMatcher(" ", "deep dive")
	got := matcher.In(ParseMarkdown("# Title\n\nOne line,\nthen Deep\nDives.").Blocks...)
	if len(got) != 1 || got[0].Phrase != 1 || got[0].Text != "Deep Dives" || got[0].Line != 4 || matcher.Len() != 1 {
		t.Errorf("got %+v of %d phrases", got, matcher.Len())
	}
}
