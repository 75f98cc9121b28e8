package brand

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

func TestEachRuleCostsWhatTheManualSays(t *testing.T) {
	for _, c := range []struct {
		guide, text string
		want        float64
	}{
		{"avoid: [cheap]", "# Cheaper\n\nIt is cheap. `cheap`", 8},
		{"avoid: [cheap]", strings.Repeat("Cheap. ", 11), 0},
		{"prefer: {email: e-mail, GitHub: Github}", "Emails and email on GitHub's site. E-mail on Github.", 9},
		{"prefer: {sign in: signin, お客さま: 客さま}", "お客さまは sign in してください。signin は客さまです。", 9},
		{"prefer: {ユーザー: ユーザ, サーバ: サーバー}", "ユーザーとサーバです。ユーザとサーバーです。", 9},
		{"use: [Fern Pro]\navoid: [pro]", "Get Fern Pro.", 10},
		{"use: [a1, b1, c1, d1, 水]", "Only a1 and d1.", 9},
		{"use: [Fern]", "Nothing of ours.", 7},
		{"max_sentence_words: 3", "One two three. One two three four. One. Two.", 7.5},
		{"max_sentence_characters: 5", "短いです。これは長い文です。", 5},
		{"max_passive: 25%", "It was quickly built. It is made here. We are excited. It is red.", 7.5},
		{"max_passive: 0", "橋が作られました。広く利用されています。春に生まれました。これはそれです。", 5},
		{"person: you", "We make tea.", 8},
		{"person: [we, you]", `We help you. I like it. "I agree," she said. The US sells.`, 7.5},
		{"person: third", "The team helps you. It works.", 5},
		{"person: we", "私は作ります。お届けします。", 5},
		{"style: polite", "晴れです。「行くぞ」と言いました。雨だ。すぐ届く便利さ。\n\n- 水をやる\n\n> 引用である。", 6},
		{"style: plain", "晴れである。雨が降った。風はない。雪ですね。", 5},
		{"max_exclamations: 1", "Go! Now! Run!", 9},
	} {
		score, err := mustParse(t, c.guide).Score(prose.ParseMarkdown(c.text))
		if err != nil || score.Points != c.want {
			t.Errorf("%s: %s: got %+v, %v; want %v", c.guide, c.text, score, err, c.want)
		}
	}
}

func TestWhatCannotBeScored(t *testing.T) {
	guide := mustParse(t, "style: polite\navoid: [激安]")
	for text, want := range map[string]error{"It is English.": ErrNoRule, "# 見出しだけ": ErrNoProse} {
		if _, err := guide.Score(prose.ParseMarkdown(text)); !errors.Is(err, want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
