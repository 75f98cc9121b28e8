package casefile

import (
	"strings"
	"testing"
)

func TestABannedLineListsPhrases(t *testing.T) {
	for line, want := range map[string]string{
		"- **Banned:** synergy, game-changer.":         "synergy|game-changer",
		`- **Banned:** "yes, and", "circle back"`:      "yes, and|circle back",
		"- **禁止語:** 画期的、「業界初」":                         "画期的|業界初",
		"- **Banned:** one\n- **Banned words:** `two`": "one|two",
	} {
		parsed, err := Parse([]byte("# Case: Words\n" + line + "\n"))
		if got := strings.Join(parsed.Banned, "|"); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestADontBansOnlyWhatItSaysNotToUse(t *testing.T) {
	for rule, want := range map[string]string{
		`use "synergy" or "leverage"; say "teamwork" instead.`: "synergy|leverage",
		`use buzzwords like “game-changer,” “next-gen”`:        "game-changer|next-gen",
		`"circle back" in a first email`:                       "circle back",
		`forget to say "thank you"`:                            "",
		`replace "use" with a longer word`:                     "",
		"「画期的」や「業界初」という言葉を使わない。「新しい」を使う。":                      "画期的|業界初",
		"見出しに「必見」と書かない":                                        "必見",
		"「圧倒的」":           "圧倒的",
		"「ありがとう」を忘れない":    "",
		"「弊社」ではなく「当社」を使う": "",
	} {
		if got := strings.Join(QuotedBans([]string{rule}), "|"); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
