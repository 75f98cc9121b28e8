package angles

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// statement is the number of terms from which a heading says something, as an objection does, and is no mere label.
const statement = 3

var (
	heading = lazy.Regexp(`(?m)^#{1,6}[ \t\x{3000}]+(?:\d{1,2}[.)] *)?`)
	// A run of Japanese, or a word.
	run = lazy.Regexp(`[\p{Han}\p{Hiragana}\p{Katakana}ー]+|[^\s\p{P}\p{S}\p{Han}\p{Hiragana}\p{Katakana}]+`)
)

// sections returns a text whole, unless it has several headings with text under them.
func sections(text string) []string {
	var found []string
	for _, part := range heading().Split(text, -1)[1:] {
		title, body, _ := strings.Cut(strings.TrimSpace(part), "\n")
		if _, terms := analyse(title); body != "" && len(terms) >= statement {
			found = append(found, title)
		} else if body != "" {
			found = append(found, title+": "+body)
		}
	}
	if len(found) < 2 {
		return []string{strings.TrimSpace(heading().ReplaceAllString(text, ""))}
	}
	return found
}

// analyse returns a text without its letter case and punctuation, and its distinct words or pairs of Japanese characters.
func analyse(text string) (wording string, terms []string) {
	runs := run().FindAllString(strings.ToLower(norm.NFKC.String(text)), -1)
	for _, each := range runs {
		letters := []rune(each)
		if len(letters) == 1 || !unicode.In(letters[0], unicode.Han, unicode.Hiragana, unicode.Katakana) {
			terms = append(terms, each)
			continue
		}
		for i := range len(letters) - 1 {
			terms = append(terms, string(letters[i:i+2]))
		}
	}
	slices.Sort(terms)
	return strings.Join(runs, " "), slices.Compact(terms)
}
