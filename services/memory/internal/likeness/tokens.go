package likeness

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const longestPhrase, longestJapanese = 3, 9

var (
	contractions = strings.NewReplacer("can't", "not", "Can't", "not", "won't", "not", "n't", " not", "'s ", " ", "s' ", "s ", "“", `"`, "”", `"`)
	// piece matches what is quoted, Japanese, a flag or a signed number, a name, or a run of operators.
	piece = regexp.MustCompile("`[^`]+`|\"[^\"]+\"|「[^」]+」" + `|[\p{Han}\p{Hiragana}\p{Katakana}ー々]+` +
		`|\B--?\w[\w-]*|\B\.?/?\.\w+|[\w\p{Latin}\p{Greek}\p{Cyrillic}]+(?:(?:[./:]+|,\d\d)\w+)*|[!<>=&|+*/%^~$#@?\\]+|\pL+|\S`)
	// name tells an identifier from a word: a digit, a mark, or a capital after a small letter.
	name    = regexp.MustCompile(`[\d_./:]|\p{Ll}\p{Lu}`)
	measure = regexp.MustCompile(`^(\d[\d.]*)(ms|s)$`)
)

// tokens reads a sentence. Unlike a search's analyser, it keeps grammar and order.
func tokens(text string) []token {
	var found []token
	var words []string
	text = strings.ReplaceAll(norm.NFKC.String(text), "’", "'")
	for _, part := range piece.FindAllString(contractions.Replace(text), -1) {
		first, size := utf8.DecodeRuneInString(part)
		if unicode.IsLetter(first) && !isJapanese(first) && !name.MatchString(part) && (len(part) > 1 || len(found)+len(words) == 0 || part == "a") {
			words = append(words, strings.ToLower(part))
			continue
		}
		if part == "-" && len(words) > 0 && !strings.Contains(text, " - ") {
			continue
		}
		found, words = append(found, phrases(words)...), nil
		switch amount := measure.FindStringSubmatch(part); {
		case isJapanese(first):
			found = append(found, japanese(part)...)
		case amount != nil:
			found = append(found, token{text: amount[1], kind: literal}, inEnglish()[amount[2]])
		case strings.ContainsRune("`\"「", first) && len(part) > size:
			found = append(found, token{text: strings.Join(strings.Fields(part[size:len(part)-size]), " "), kind: literal})
		case size == len(part) && strings.ContainsRune(",.;:!?()、。—–・", first):
			found = append(found, token{kind: stop})
		case !strings.ContainsRune(`'"`, first):
			found = append(found, token{text: part, kind: literal})
		}
	}
	return append(found, phrases(words)...)
}

// phrases reads a run of English words.
func phrases(words []string) []token {
	stems := make([]string, len(words))
	for i, each := range words {
		stems[i] = stem(each)
	}
	var found []token
	preferring, passive := false, -1
	for i, size := 0, 0; i < len(stems); i += size {
		next := token{text: stems[i], kind: word}
		for size = min(longestPhrase, len(stems)-i); ; size-- {
			known, ok := inEnglish()[strings.Join(stems[i:i+size], " ")]
			if ok {
				next = known
			}
			if ok || size == 1 {
				break
			}
		}
		switch {
		case slices.Contains([]string{"prefer", "favor", "favour"}, stems[i]):
			preferring, next = true, inEnglish()["use"]
		case next.kind == light && i > 0 && (words[i-1] == "a" || words[i-1] == "an" || words[i-1] == "the"):
			next = token{text: stems[i], kind: word} // A noun, as in "a set".
		case preferring && (words[i] == "over" || words[i] == "to"):
			preferring, next = false, inEnglish()[negation]
		case words[i] == "by" && i > 1 && len(found) > 0 && (strings.HasSuffix(words[i-1], "ed") || slices.Contains([]string{"is", "are", "was", "were"}, words[i-2])):
			passive = len(found) - 1
			continue
		}
		if next.kind != filler {
			found = append(found, next)
		}
	}
	if passive >= 0 { // "B is caused by A" is "A causes B".
		return slices.Concat(found[passive+1:], found[passive:passive+1], found[:passive])
	}
	return found
}

// japanese needs no dictionary: a word is a run of katakana, a kanji or an entry of the lexicon.
func japanese(text string) []token {
	var found []token
	inflecting := false
	for rest, size := []rune(text), 0; len(rest) > 0; rest = rest[size:] {
		next, known := token{}, false
		for size = 0; size < len(rest) && isKatakana(rest[size]); {
			size++
		}
		if size > 0 {
			next, known = inJapanese()[string(rest[:size])]
		} else {
			for size = min(longestJapanese, len(rest)); ; size-- {
				if next, known = inJapanese()[string(rest[:size])]; known || size == 1 {
					break
				}
			}
		}
		if !known && (!inflecting || !unicode.Is(unicode.Hiragana, rest[0])) {
			next = token{text: strings.TrimRight(string(rest[:size]), "ー"), kind: word, trailing: true}
		}
		if next.kind != filler {
			found = append(found, next)
		}
		inflecting = next.kind != link && (next.kind != word || known || !unicode.Is(unicode.Hiragana, rest[0]))
	}
	return found
}

func isKatakana(r rune) bool { return r == 'ー' || unicode.Is(unicode.Katakana, r) }

func isJapanese(r rune) bool { return isKatakana(r) || unicode.In(r, unicode.Han, unicode.Hiragana) }
