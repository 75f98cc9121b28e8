// Package readability says which school grade a text asks of its reader.
package readability

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Why a text cannot be graded.
var (
	ErrNoProse  = errors.New("it has no sentence outside its headings, code and markup")
	ErrLanguage = errors.New("it is neither English nor Japanese")
)

// Report is a text's grade, and where it comes from.
type Report struct {
	Language prose.Language
	Formula  string
	// Grade has two decimals.
	Grade float64
	// Figures are what went into the formula, by name.
	Figures   map[string]float64
	sentences []Sentence
}

// Sentence is a sentence graded by itself.
type Sentence struct {
	prose.Sentence
	Grade float64
	// Length is in words, or for Japanese in characters.
	Length int
	// HardWords are its longest words, or runs of kanji or katakana.
	HardWords []string
}

// Measure grades a document's running text.
func Measure(document prose.Document) (Report, error) {
	sentences := slices.DeleteFunc(document.Sentences(), isLabel)
	var text strings.Builder
	for _, sentence := range sentences {
		text.WriteString(sentence.Text)
	}
	switch language := prose.LanguageOf(text.String()); {
	case len(sentences) == 0:
		return Report{}, ErrNoProse
	case language == prose.English:
		return fleschKincaid(sentences), nil
	case language == prose.Japanese:
		return tateishi(sentences), nil
	}
	return Report{}, ErrLanguage
}

// isLabel tells the fragments that would pass for very short sentences.
func isLabel(s prose.Sentence) bool {
	return s.Kind == prose.Heading || s.Kind == prose.Cell && strings.TrimRight(s.Text, ".!?。！？") == s.Text
}

// Above returns the sentences over a grade, first those that raise the text's most.
func (r Report) Above(grade float64) []Sentence {
	return r.by(func(s Sentence) float64 { return (s.Grade - grade) * float64(s.Length) })
}

// Below returns the sentences under a grade, the easiest first.
func (r Report) Below(grade float64) []Sentence {
	return r.by(func(s Sentence) float64 { return grade - s.Grade })
}

func (r Report) by(excess func(Sentence) float64) []Sentence {
	sentences := slices.DeleteFunc(slices.Clone(r.sentences), func(s Sentence) bool { return excess(s) <= 0 })
	slices.SortStableFunc(sentences, func(a, b Sentence) int { return cmp.Compare(excess(b), excess(a)) })
	return sentences
}

func fleschKincaid(sentences []prose.Sentence) Report {
	const hardSyllables = 3
	grade := func(sentences, words, syllables int) float64 {
		return round(0.39*ratio(words, sentences) + 11.8*ratio(syllables, words) - 15.59)
	}
	report := Report{Language: prose.English, Formula: "Flesch-Kincaid"}
	var allWords, allSyllables int
	known := map[string]int{}
	for _, sentence := range sentences {
		words, count := prose.Words(sentence.Text), 0
		for _, word := range words {
			if known[word] == 0 {
				known[word] = syllables(word)
			}
			count += known[word]
		}
		allWords, allSyllables = allWords+len(words), allSyllables+count
		graded := Sentence{Sentence: sentence, Grade: grade(1, len(words), count), Length: len(words)}
		graded.HardWords = longest(words, hardSyllables, func(word string) int { return known[word] })
		report.sentences = append(report.sentences, graded)
	}
	report.Grade = grade(len(sentences), allWords, allSyllables)
	report.Figures = map[string]float64{"sentences": float64(len(sentences)), "words": float64(allWords), "syllables": float64(allSyllables)}
	return report
}

// longest returns up to three of the words that have at least some size.
func longest(words []string, least int, size func(string) int) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return size(word) < least })
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(size(b)-size(a), strings.Compare(a, b)) })
	words = slices.Compact(words)
	return words[:min(len(words), 3)]
}

func ratio(total, count int) float64 { return float64(total) / float64(max(1, count)) }

func round(x float64) float64 { return math.Round(x*100) / 100 }
