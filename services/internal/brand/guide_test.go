package brand

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

func mustParse(t *testing.T, text string) Guide {
	t.Helper()
	guide, err := Parse("guide", text)
	if err != nil {
		t.Fatal(err)
	}
	return guide
}

func describe(r rules) string {
	var parts []string
	add := func(given bool, format string, args ...any) {
		if given {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	for i, terms := range [][]Term{r.use, r.avoid, r.replace} {
		for _, term := range terms {
			add(true, "%c%s", "+-~"[i], strings.TrimSuffix(term.Text+">"+term.Instead, ">"))
		}
	}
	add(r.maxWords > 0, "%d words", r.maxWords)
	add(r.maxCharacters > 0, "%d characters", r.maxCharacters)
	add(r.persons != nil, "%v", r.persons)
	add(r.style != "", "%s", r.style)
	if r.maxPassive != nil {
		add(true, "%v passive", *r.maxPassive)
	}
	if r.maxExclamations != nil {
		add(true, "%d!", *r.maxExclamations)
	}
	return strings.Join(parts, "|")
}

func TestGuidesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{ //nolint:gosec // Passives, not passwords.
		"# Ours\nname: Fern\nuse: Fern\navoid:\n  - cheap\n  - utilize: use\nprefer: {sign in: [log in, login]}\nperson: [we, Second]\nmax_passive: 10%\n": "+Fern|-cheap|-utilize>use|~log in>sign in|~login>sign in|[we you]|0.1 passive",
		"---\nbanned: [安い]\nstyle: です・ます調\nmax_sentence_words: 9\nen: {max_sentence_words: 20, max_exclamations: 0}\n":                                     "-安い|20 words|polite|0!",
		"---\ntitle: Voice\nmax_sentence_words: 18\n---\nKeep sentences under 30 words.\n\nAvoid: cheap, `very good`\n":                                    "-cheap|-very good|18 words",
		`# Our voice
Tone: warm, plain, kind

- Keep sentences to 20 words or fewer. Aim for an average sentence of 12 words.
- Write in the second person, never the third person.
- Use the active voice. No exclamation marks.
- Say "sign in", not "log in" or "logon".

## Words we use
- **Fern** (always with a capital)

## Words to avoid
### Jargon
- synergy, leverage — too vague
- "best, ever"
- utilize → use
- Anything that a reader would have to look up first

## Examples
- A fine sentence

| Instead of | Say | Why |
|---|---|---|
| purchase | buy | shorter |
`: "+Fern|-synergy|-leverage|-best, ever|-utilize>use|-purchase>buy|~log in>sign in|~logon>sign in|20 words|[you]|0.1 passive|0!",
		"# 文章ガイド\n- 文体は「です・ます調」とし、である調は使わない。\n- 一文は５０文字以内。\n- 受け身は避ける。\n- 「ユーザー」ではなく「お客さま」と書く。\n\n" +
			"## 使ってはいけない言葉\n- 激安、最強\n- 「業界初」（根拠がないため）\n\n**推奨する表現**\n\n- みずやり\n": "+みずやり|-激安|-最強|-業界初|~ユーザー>お客さま|50 characters|polite|0.1 passive",
		"## Terms\n- teammate (not \"user\")\n## Don't\n- Use jargon\n- Say \"circle back\"\n- Use the passive": "-circle back|~user>teammate|0.1 passive",
		"文体：敬体ではなく常体\n\n禁止語：激安、最強":                                                                              "-激安|-最強|plain",
	} {
		if got := describe(mustParse(t, text).all()); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestAnUnusableGuideIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{ //nolint:gosec // Passives, not passwords.
		"use: [a]\navoids: [b]\n":             `guide:2:1: unknown key "avoids"; did you mean "avoid"?`,
		"---\nname: a\nstlye: polite\n---\nx": `guide:3:1: unknown key "stlye"`,
		"ja:\n  style: formal\n":              `guide:2:10: "formal" is no choice here`,
		"max_passive: 10\n":                   "guide:1:14: max_passive cannot be",
		"avoid: a, b\n":                       "would be one term",
		"avoid: [激安、最強]\n":                    "would be one term",
		"prefer: [sign in]\n":                 "must be a mapping",
		"person: [third, we]\n":               "rules out the others",
		"person: ''\n":                        "the guide has no rule",
		"tone: warm\n":                        "guide:1: the guide has no rule",
		"# Voice\n\nBe warm, kind, and bold.": "guide:1: the guide has no rule",
	} {
		if _, err := Parse("guide", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestThePlainGuideIsWhatItsWordsSay(t *testing.T) {
	if _, err := Parse("plain.yaml", plainSource); err != nil {
		t.Fatal(err)
	}
	if got := describe(Plain().rulesFor(prose.Other)); got != "25 words|60 characters|0.25 passive|1!" {
		t.Errorf("got %s; change PlainRules and the manual too", got)
	}
}
