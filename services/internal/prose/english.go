package prose

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// irregular maps a form to its base. Forms that are also other words, like "left", are not in it.
var irregular = sync.OnceValue(func() map[string]string {
	const table = `be am is are was were been being|have has had|do does did done doing|go goes went gone going|use used using|
		begin began begun|blow blew blown|break broke broken|bring brought|build built|buy bought|catch caught|child children|
		choose chose chosen|come came|dig dug|dive dove|draw drew drawn|drive drove driven|fall fell fallen|feel felt|find found|
		fly flew flown|get got gotten|give gave given|grow grew grown|hold held|keep kept|know knew known|lead led|lose lost|
		make made|man men|mean meant|meet met|pay paid|person people|run ran|say said|see seen|seek sought|sell sold|send sent|
		speak spoke spoken|spend spent|stand stood|take took taken|teach taught|tell told|think thought|throw threw thrown|
		win won|woman women|write wrote written|die died dying|tie tied tying|free freed|agree agreed|guarantee guaranteed`
	forms := map[string]string{}
	for entry := range strings.SplitSeq(table, "|") {
		words := strings.Fields(entry)
		for _, form := range words[1:] {
			forms[form] = words[0]
		}
	}
	return forms
})

const (
	// uninflected words only look inflected.
	uninflected = " news series species always perhaps during evening morning ceiling thing nothing something marketing " +
		"its his hers ours yours theirs this thus does goods hundred "
	// gradable words take -er and -est; for others, as in "customer", that makes another word.
	gradable = " big bold bright cheap clean clear cool deep easy fast fine fresh great hard high hot large low new nice " +
		"quick rich safe simple sleek slow small smart smooth strong "
)

// base removes a word's inflection and no more. A stemmer would also take
// "customer" for "custom" and "organic" for "organization".
func base(word string) string {
	word = strings.TrimSuffix(word, "'s")
	if known, ok := irregular()[word]; ok {
		word = known
	} else if !listed(uninflected, word) {
		word = withoutEnding(word)
	}
	if stem, ok := strings.CutSuffix(word, "e"); ok && len(stem) > 2 && !isShort(stem) {
		word = stem
	}
	if stem, ok := strings.CutSuffix(word, "y"); ok && len(stem) > 1 {
		return stem + "i"
	}
	if stem, ok := strings.CutSuffix(word, "iz"); ok {
		return stem + "is"
	}
	if len(word) > 5 && strings.HasSuffix(word, "ll") {
		return word[:len(word)-1]
	}
	return word
}

func withoutEnding(word string) string {
	if len(word) > 3 && word[len(word)-1] == 's' && !strings.ContainsRune("su", rune(word[len(word)-2])) {
		word = word[:len(word)-1]
	}
	if strings.HasSuffix(word, "eed") || listed(uninflected, word) {
		return word
	}
	return without(word, "ing", "ed")
}

// without cuts off an ending, and undoes what it did to the spelling.
func without(word string, endings ...string) string {
	for _, ending := range endings {
		stem, ok := strings.CutSuffix(word, ending)
		switch n := len(stem); {
		case !ok || n < 3 || !strings.ContainsAny(stem, "aeiouy"):
		case n > 3 && stem[n-1] == stem[n-2] && strings.ContainsRune("bdgmnprt", rune(stem[n-1])):
			return stem[:n-1]
		case isShort(stem):
			return stem + "e"
		default:
			return stem
		}
	}
	return word
}

// isShort reports whether a final e would change the word, as with "hop" and "plan".
func isShort(stem string) bool {
	vowel := strings.IndexAny(stem, "aeiou")
	return vowel > 0 && vowel == len(stem)-2 && !strings.ContainsAny(stem[vowel+1:], "aeiouwxy")
}

// isFormOf reports whether found is wanted, inflected or made an adverb.
func isFormOf(found, wanted token) bool {
	if found.base == wanted.base {
		return true
	}
	if stem, ok := strings.CutSuffix(found.text, "ly"); ok && len(stem) > 3 {
		return base(stem) == wanted.base || stem+"le" == wanted.text || stem == wanted.text+"al"
	}
	return listed(gradable, wanted.text) && base(without(found.text, "er", "est")) == wanted.base
}

// root is loose enough to join "changer" and "changing". That is safe only
// where the other words of a phrase fix the sense.
func root(word string) string {
	stem := snowballstem.NewEnv(without(word, "ers", "er"))
	english.Stem(stem)
	return stem.Current()
}
