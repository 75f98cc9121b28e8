package readability

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

type script int

const (
	none script = iota
	latin
	hiragana
	kanji
	katakana
	scripts
)

// tally holds what the formula of Tateishi, Ono and Yamada (1988) counts.
type tally struct {
	sentences, characters, commas int
	runs, letters                 [scripts]int
}

func tateishi(sentences []prose.Sentence) Report {
	const hardRun = 4
	report := Report{Language: prose.Japanese, Formula: "Tateishi"}
	var all tally
	for _, sentence := range sentences {
		var own tally
		all.add(sentence.Text)
		hard := longest(own.add(sentence.Text), hardRun, utf8.RuneCountInString)
		report.sentences = append(report.sentences, Sentence{Sentence: sentence, Grade: own.grade(), Length: own.characters, HardWords: hard})
	}
	report.Grade = all.grade()
	report.Figures = map[string]float64{
		"sentences": float64(all.sentences), "characters": float64(all.characters), "tateishi": round(all.ease(all.meanRun(katakana))),
	}
	return report
}

// add counts a sentence, and returns its runs of kanji.
func (t *tally) add(sentence string) (compounds []string) {
	sentence = norm.NFKC.String(sentence)
	t.sentences++
	t.characters += prose.Characters(sentence)
	current := none
	for at, r := range sentence {
		next := scriptOf(r)
		if r == 'ー' && current == hiragana {
			next = hiragana
		}
		if next != current {
			t.runs[next]++
		}
		// The comma of 1,000 is no pause.
		if r == '、' || r == ',' && (at == 0 || !unicode.IsDigit(rune(sentence[at-1]))) {
			t.commas++
		}
		t.letters[next]++
		current = next
	}
	return strings.FieldsFunc(sentence, func(r rune) bool { return !prose.IsKanji(r) })
}

func scriptOf(r rune) script {
	switch {
	case prose.IsHiragana(r):
		return hiragana
	case prose.IsKatakana(r):
		return katakana
	case prose.IsKanji(r):
		return kanji
	case unicode.Is(unicode.Latin, r):
		return latin
	}
	return none
}

func (t *tally) meanRun(of script) float64 { return ratio(t.letters[of], t.runs[of]) }

// ease is the formula. Its mean is 50 and its deviation 10; higher is easier.
func (t *tally) ease(katakanaRun float64) float64 {
	return 115.79 - 0.12*ratio(t.characters, t.sentences) - 1.37*t.meanRun(latin) + 7.4*t.meanRun(hiragana) -
		23.18*t.meanRun(kanji) - 5.4*katakanaRun - 4.67*ratio(t.commas, t.sentences)
}

// grade puts ease on the scale of school grades, by a convention of our own.
func (t *tally) grade() float64 {
	const (
		meanEase, meanGrade, easePerGrade = 50, 11, 5
		// A text's first loanword would move the plain formula by two deviations,
		// so every text is taken to have a few ordinary ones already.
		assumedRuns, assumedLength = 10, 4
	)
	ease := t.ease(ratio(t.letters[katakana]+assumedRuns*assumedLength, t.runs[katakana]+assumedRuns))
	return round(max(0, meanGrade-(ease-meanEase)/easePerGrade))
}
