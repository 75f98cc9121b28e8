package readability

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spelling holds where English departs from one syllable for each group of vowels.
type spelling struct {
	exceptions    map[string]int
	silent, extra []*regexp.Regexp
}

// compounds are first halves whose e is silent.
const compounds = "some|there|where|here|home|life|time|house|base|fire|side|safe|wide|face|name|note|frame|guide|share|stake|" +
	"space|state|game|line|pipe|whole|else|like|trade|file|care"

var english = sync.OnceValue(func() spelling {
	compile := func(patterns ...string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, regexp.MustCompile(strings.ReplaceAll(pattern, "C", "[^aeiouy]")))
		}
		return compiled
	}
	s := spelling{
		exceptions: map[string]int{},
		silent: compile(
			// make, league; makes, but not places; walked, but not wanted
			`[aeiouy].*(C|[gq]u)e$|[aeiouy].*([^aeiouycgsxzh]|[^cs]h|[gq]u)es$|[aeiouy].*([^aeiouydt]|[gq]u)ed$`,
			// lately, something
			`[aeiouy](C|n[cg]|[rn]s|[lr][cgv]|dg|qu)e(ly|ments?|ful|fully|less|lessly|ness|ships?)$|^(`+compounds+`)([^aeiouyrsdnl]|[sl]C?[aiou]|less|out|one$)`,
			`^every|^evening|^busines|^fore[^sinv]|ically$`,
		),
		extra: compile(
			`[^aeiouylrw]le[sd]?$|[bct]re[sd]?$`, // table, centre
			`[^cstgl]ia|[^l]lia([^n]|n[ct]|$)|^.?.?lia|[cst]iat|giat|^dia[^m]|gia$`,
			`[^cstgxnlhv]io|[^l]lio|[nv]io[^nr]|[cst]io[^nu]`,
			`iu|[^gq]ua([^b]|$)|[^gq]uo|[^gq]uen|[^gq]ui(ty|n|d|t[io])|uel+[ey]`,
			`[aeiou]ings?$|Cyings?$`,       // being, trying
			`[aeiou]y([aiou]|e[^ds]|est$)`, // player, but not played
			`.C(ier|iers|iest)$|iet[^h]|iet$|[^crtn]ien[ct]|scien|rien[ct]`,
			`^(a|ko)rea|^idea|..[dnr]eas?$|^rea(ct|li[tsz]|ss|pp|rr)|creat[^u]|theat|(uc|i)[ln]ear$|pean|[^cgp]eo|^geo[gl]`,
			`^re(us|el|en|ex|in[cfstv])|^pre[ei]|^coo[pr]|^coe|^coinc|poe[mt]|chao|^naiv|seum|hoev`,
			`[aeiouy](sm|thm)s?$|[^aeiour]n't$|^mc|Cy[ao]`,
		),
	}
	for count, words := range []string{
		1: "eye aisle isle",
		2: "maybe naked sacred hundred hundreds wicked rugged cafe acne",
		3: "recipe recipes simile sesame coyote karate element elements implement supplement complement",
		4: "apostrophe catastrophe epitome hyperbole",
	} {
		for word := range strings.FieldsSeq(words) {
			s.exceptions[word] = count
		}
	}
	return s
})

// syllables estimates from its spelling how many syllables a word has. A number has one.
func syllables(word string) int {
	count := 0
	word = strings.ReplaceAll(norm.NFKC.String(word), "’", "'")
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }) {
		count += syllablesOfPart(strings.TrimSuffix(part, "'s"))
	}
	return max(1, count)
}

func syllablesOfPart(written string) int {
	word := strings.ToLower(written)
	rules := english()
	if count, known := rules.exceptions[word]; known {
		return count
	}
	count, inVowel := 0, false
	for _, r := range word {
		vowel := strings.ContainsRune("aeiouyàáâäèéêëíîïóôöúûü", r)
		if vowel && !inVowel {
			count++
		}
		inVowel = vowel
	}
	if count == 0 && strings.ToUpper(written) == written && written != word {
		return len([]rune(word)) // spelt out, like PDF
	}
	for _, pattern := range rules.silent {
		if pattern.MatchString(word) {
			count--
		}
	}
	for _, pattern := range rules.extra {
		if pattern.MatchString(word) {
			count++
		}
	}
	return max(1, count)
}
