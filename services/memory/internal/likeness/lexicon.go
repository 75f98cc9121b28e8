package likeness

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// kind says what it means if one text has a token and the other does not.
type kind int

// Only word and the kinds after it carry meaning.
const (
	filler kind = iota
	light
	link
	stop // ends a clause
	word
	polar
	pivot
	literal // a number, an identifier or an operator
)

type token struct {
	text string
	kind kind
	// trailing says that it follows what it governs, as in Japanese.
	trailing bool
}

const negation = "not"

var (
	//go:embed english.txt
	englishWords string
	//go:embed japanese.txt
	japaneseWords string

	inEnglish = sync.OnceValue(func() map[string]token {
		return lexicon(englishWords, func(phrase string) string {
			words := strings.Fields(phrase)
			for i := range words {
				words[i] = stem(words[i])
			}
			return strings.Join(words, " ")
		})
	})
	inJapanese = sync.OnceValue(func() map[string]token {
		tokens := lexicon(japaneseWords, strings.TrimSpace)
		for phrase, found := range tokens {
			if found.trailing = true; found.text == "ない" {
				found.text = negation
			}
			tokens[phrase] = found
		}
		return tokens
	})
)

// lexicon maps each phrase of a line to one token, named for the first.
func lexicon(table string, spell func(string) string) map[string]token {
	kinds := map[string]kind{"filler": filler, "light": light, "link": link, "word": word, "polar": polar, "pivot": pivot}
	tokens := map[string]token{}
	for line := range strings.Lines(table) {
		name, list, _ := strings.Cut(line, ": ")
		if of, known := kinds[name]; known {
			phrases := strings.Split(list, ",")
			first := token{text: spell(phrases[0]), kind: of}
			if isDigit(first.text[0]) {
				first.kind = literal
			}
			for _, phrase := range phrases {
				tokens[spell(phrase)] = first
			}
		}
	}
	return tokens
}

func stem(text string) string {
	env := snowballstem.NewEnv(text)
	english.Stem(env)
	return env.Current()
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
