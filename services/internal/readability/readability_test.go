package readability

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

func measure(t *testing.T, markdown string) Report {
	t.Helper()
	report, err := Measure(prose.ParseMarkdown(markdown))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestSyllables(t *testing.T) {
	for want, words := range []string{
		1: "the make makes walked league played don't near 2026 team's",
		2: "table places wanted lately something being player every business didn't rhythm well-made café",
		3: "idea area radio easier actual PDF recipe basically management",
		4: "experience society reality anybody",
		5: "association liability",
	} {
		for word := range strings.FieldsSeq(words) {
			if got := syllables(word); got != want {
				t.Errorf("%s: got %d, want %d", word, got, want)
			}
		}
	}
}

func TestTheGradeIsFleschKincaidOnTheProseAlone(t *testing.T) {
	// 13 words and 24 syllables: 0.39*13 + 11.8*24/13 - 15.59.
	const sentence, want = "The Australian platypus is seemingly a hybrid of a mammal and reptilian creature.", 11.26
	marked := "---\ntitle: Go\n---\n# Hi\n\n" + strings.Replace(sentence, "hybrid", "**[hybrid](https://example.com/x.y)** `a.b()`\n", 1) +
		"[^1]\n\n```\nx. y.\n```\n\n| a | b |\n|-|-|\n| 1 | no |\n\n[^1]: a.txt \"Go on.\"\n"
	for _, text := range []string{sentence, marked} {
		if report := measure(t, text); report.Grade != want {
			t.Errorf("got %v from %v, want %v", report.Grade, report.Figures, want)
		}
	}
}

func TestJapaneseKeepsTateishisFigure(t *testing.T) {
	// Kanji runs 2 and 1, hiragana 1, 1 and 2, katakana 3; ten characters and a comma.
	// 115.79 - 1.2 + 7.4*4/3 - 23.18*1.5 - 5.4*3 - 4.67.
	for _, text := range []string{"今日は、パスタを作るよ。", "今日は､ﾊﾟｽﾀを\n作るよ｡"} {
		if report := measure(t, text); report.Figures["tateishi"] != 68.82 || report.Grade != 8.22 {
			t.Errorf("got grade %v from %v", report.Grade, report.Figures)
		}
	}
}

func TestJapaneseGradesRiseFromAStoryToAContract(t *testing.T) {
	var grades []float64
	for _, text := range []string{
		"むかし、山のふもとに小さな村がありました。村には、やさしいおじいさんがすんでいました。",
		"水やりを忘れて、植物を枯らしたことはありませんか。このセンサーは、土が乾くとスマホに知らせます。",
		"政府は二十日、来年度の予算案を閣議で決定した。一般会計の総額は過去最大となり、社会保障費の増加が全体を押し上げた。",
		"当該契約当事者は、本契約締結後、相手方の事前の書面承諾を得ることなく、権利義務の全部若しくは一部を第三者に譲渡してはならない。",
	} {
		grades = append(grades, measure(t, text).Grade)
	}
	if !slices.IsSorted(grades) || grades[1] > 9 || grades[2] < 9 {
		t.Errorf("got %v", grades)
	}
}

func TestWhatCannotBeGraded(t *testing.T) {
	for text, want := range map[string]error{"# Title\n\n```\nSome code.\n```": ErrNoProse, "Это простой текст.": ErrLanguage} {
		if _, err := Measure(prose.ParseMarkdown(text)); !errors.Is(err, want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
