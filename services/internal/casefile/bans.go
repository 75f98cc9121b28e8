package casefile

import (
	"regexp"
	"slices"
	"strings"
)

const quoted = "\"[^\"]+\"|“[^”]+”|「[^」]+」|『[^』]+』|`[^`]+`"

var (
	quotation  = regexp.MustCompile(quoted)
	englishBan = regexp.MustCompile(`(?i)^(?:(?:use|using|say|write|open with|start with)\s+)?` +
		`(?:(?:the )?(?:\w+ )??(?:words?|phrases?|terms?|buzzwords?|clich[eé]s?),? (?:like |such as )?)?` +
		`((?:(?:` + quoted + `)(?:[\s,、・やと]|\bor\b|\band\b)*)+)`)
	japaneseBan = regexp.MustCompile(`((?:(?:` + quoted + `)[、・やと\s]*)+)(?:など|等)?(?:の|いう|いった|のような)?` +
		`(?:言葉|表現|語|単語|決まり文句)?[をは]?(?:使|用い|書か|書く|禁止|避け)`)
)

// listedPhrases reads a list of phrases, in quotes if they hold a comma.
func listedPhrases(list string) []string {
	if strings.Trim(quotation.ReplaceAllString(list, ""), " ,;.、，。") == "" {
		return quotedPhrases(list)
	}
	phrases := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",;、，", r) })
	for i, phrase := range phrases {
		phrases[i] = strings.Trim(phrase, " \u3000\"“”「」`.。")
	}
	return slices.DeleteFunc(phrases, func(phrase string) bool { return phrase == "" })
}

func quotedPhrases(text string) []string {
	var phrases []string
	for _, found := range quotation.FindAllString(text, -1) {
		inside := []rune(found)
		if phrase := strings.Trim(string(inside[1:len(inside)-1]), " ,."); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// QuotedBans returns the phrases that rules of the form `use "x" or "y"` forbid.
// What a rule quotes later, such as the better word, is not banned.
func QuotedBans(donts []string) []string {
	var phrases []string
	for _, rule := range donts {
		rule, _, _ = strings.Cut(rule, "。")
		found := englishBan.FindStringSubmatch(rule)
		// Japanese puts the verb last, so opening with a quotation is not enough.
		if strings.ContainsAny(rule, "「『") && (found == nil || found[0] != rule) {
			rule, _, _ = strings.Cut(rule, "ではなく")
			found = japaneseBan.FindStringSubmatch(rule)
		}
		if found != nil {
			phrases = append(phrases, quotedPhrases(found[1])...)
		}
	}
	return phrases
}
