package lessons

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	sentenceEnd  = lazy.Regexp("`[^`]*`|[(（「][^)）」]*[)）」]|(?i:\\b(?:e\\.g|i\\.e|etc|vs)\\. )|[.;!] |。")
	conditional  = lazy.Regexp("^((?i:when|whenever|after|before|if|while) (?:`[^`]*`|[^,`])+), |^([^。]{4,}?(?:とき|時|場合|際|たら|前に))[はにも]*、")
	advice       = lazy.Regexp(`(?i)^(?:` + imperative + `) |(?:する|こと|使う|べき)$`)
	prohibition  = lazy.Regexp(`(?i)^(?:never|don['’]t|do not|avoid) +`)
	prohibitedJa = lazy.Regexp(`(?:[てで]は(?:いけない|ならない|だめ|ダメ)|を[^はが、]*ない|(?:[しせ]|使わ|頼ら)ない|ないこと|禁止|避ける(?:こと)?)$`)
)

// rules returns the Dos and Don'ts: the parts so labelled or, without any, the
// sentences that give orders.
func rules(all []statement, title string) (do, dont []string) {
	for _, text := range slices.Concat(texts(all, dontRole), texts(all, mistakeRole)) {
		dont = append(dont, prohibition().ReplaceAllString(text, ""))
	}
	said, labelled := texts(all, doRole, learningRole), true
	if len(said) == 0 {
		labelled = false
		for _, text := range slices.Concat(texts(all, noRole), texts(all, summaryRole)) {
			said = append(said, sentences(readHeading(text).title)...)
		}
	}
	for _, text := range said {
		order := text
		if found := conditional().FindString(text); !labelled {
			order = text[len(found):]
		}
		single := len(sentences(order)) == 1
		switch {
		case single && prohibition().MatchString(order):
			dont = append(dont, prohibition().ReplaceAllString(order, ""))
		case single && prohibitedJa().MatchString(strings.TrimSuffix(order, "。")):
			dont = append(dont, order)
		case labelled || advice().MatchString(order):
			do = append(do, order)
		}
	}
	if len(dont) == 0 && (prohibition().MatchString(title) || prohibitedJa().MatchString(title)) {
		dont = []string{prohibition().ReplaceAllString(title, "")}
	}
	return brief(do), brief(dont)
}

func brief(rules []string) []string {
	rules = slices.DeleteFunc(rules, func(rule string) bool {
		return len(rule) > maxStatement || strings.TrimRight(rule, ":：") != rule || placeholder().MatchString(strings.Trim(rule, ".。"))
	})
	return rules[:min(len(rules), maxRules)]
}

// sentences cuts at stops and semicolons, outside code and brackets.
func sentences(text string) []string {
	var found []string
	start := 0
	for _, at := range sentenceEnd().FindAllStringIndex(withoutUnclosed(text), -1) {
		if mark := text[at[0]:at[1]]; mark == "。" || len(mark) == 2 && mark[1] == ' ' {
			found, start = append(found, strings.TrimSpace(text[start:at[0]])), at[1]
		}
	}
	if rest := strings.TrimSpace(strings.TrimSuffix(text[start:], ".")); rest != "" {
		found = append(found, rest)
	}
	return found
}

var asDashes = strings.NewReplacer("(", "-", "（", "---", "「", "---")

// withoutUnclosed blanks the brackets that never close, byte for byte. The search would run from each to the end.
func withoutUnclosed(text string) string {
	last := max(0, strings.LastIndexAny(text, ")）」"))
	return text[:last] + asDashes.Replace(text[last:])
}

func firstSentence(text string) string {
	if found := sentences(text); len(found) > 0 {
		return strings.TrimRight(found[0], ":：")
	}
	return ""
}

// condition returns the "When …" with which a lesson opens.
func condition(text string) string {
	if found := conditional().FindStringSubmatch(readHeading(text).title); found != nil {
		return found[1] + found[2]
	}
	return ""
}
