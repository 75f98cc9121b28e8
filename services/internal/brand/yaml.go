package brand

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var (
	ruleKeys = []string{
		"use", "avoid", "banned", "prefer", "max_sentence_words", "max_sentence_characters", "person", "max_passive", "style", "max_exclamations",
	}
	// adviceKeys are for the writer, and no gate reads them.
	adviceKeys = []string{"name", "description", "audience", "tone", "notes"}
	// pageKeys are what site generators put in front matter.
	pageKeys = []string{"title", "date", "updated", "author", "tags", "layout", "version", "lang", "draft"}

	spellings = map[string]string{
		"i": singular, "first_singular": singular, "first_plural": plural, "second": second, "二人称": second, "三人称": third, "一人称": first,
		"敬体": polite, "ですます": polite, "です・ます": polite, "常体": plain, "である": plain, "だ・である": plain,
	}
)

func parseYAML(name, text string, frontMatter bool) (Guide, error) {
	var problems yamlfile.Problems
	root, err := yamlfile.Parse(name, []byte(text), &problems)
	if err != nil {
		return Guide{}, err
	}
	keys := slices.Concat(ruleKeys, adviceKeys)
	topKeys := slices.Concat(keys, []string{string(prose.English), string(prose.Japanese)})
	if frontMatter {
		topKeys = append(topKeys, pageKeys...)
	}
	fields := root.Fields(topKeys)
	guide := Guide{common: readRules(fields), only: map[prose.Language]rules{}}
	for _, language := range []prose.Language{prose.English, prose.Japanese} {
		guide.only[language] = readRules(fields.Get(string(language)).Fields(keys))
	}
	return guide, problems.Err()
}

func readRules(fields yamlfile.Fields) rules {
	const most = 10_000
	r := rules{
		avoid:         append(readAvoided(fields.Get("avoid")), readAvoided(fields.Get("banned"))...),
		maxWords:      int(fields.Get("max_sentence_words").Int(0, 1, most)),
		maxCharacters: int(fields.Get("max_sentence_characters").Int(0, 1, most)),
		maxPassive:    readShare(fields.Get("max_passive")),
		style:         readChoice(fields.Get("style"), polite, plain),
	}
	for _, item := range itemsOf(fields.Get("use")) {
		r.use = appendTerm(r.use, item, "")
	}
	for _, entry := range fields.Get("prefer").Items() {
		for _, pair := range entry.Pairs() {
			if !pair.Value.Given() {
				pair.Value.Problem("prefer %s to what? Write the better term first, as in {sign in: [log in, login]}", yamlfile.Quote(pair.Key))
			}
			for _, item := range itemsOf(pair.Value) {
				r.replace = appendTerm(r.replace, item, pair.Key)
			}
		}
	}
	person := fields.Get("person")
	for _, item := range person.Items() {
		if choice := readChoice(item, singular, plural, second, first, third); choice != "" {
			r.persons = append(r.persons, choice)
		}
	}
	if len(r.persons) > 1 && slices.Contains(r.persons, third) {
		person.Problem("the third person rules out the others; keep either")
	}
	if limit := fields.Get("max_exclamations"); limit.Given() {
		r.maxExclamations = new(int(limit.Int(0, 0, most)))
	}
	return r
}

// readAvoided reads terms, each of which may name a better one, as in "utilize: use".
func readAvoided(list yamlfile.Value) []Term {
	var terms []Term
	for _, item := range itemsOf(list) {
		if !item.IsMapping() {
			terms = appendTerm(terms, item, "")
			continue
		}
		for _, pair := range item.Pairs() {
			terms = append(terms, Term{Text: pair.Key, Instead: pair.Value.Word(""), Line: pair.KeyAt.Line})
		}
	}
	return terms
}

func appendTerm(terms []Term, item yamlfile.Value, instead string) []Term {
	text := item.Word("")
	if item.IsScalar() && text == "" {
		item.Problem(`a term is blank; remove it, or put it in quotes if it starts with #`)
	}
	return append(terms, Term{Text: text, Instead: instead, Line: item.At().Line})
}

// itemsOf returns a list of terms. YAML takes "a, b" and "[あ、い]" for one
// term, which would never be found, so they are refused.
func itemsOf(list yamlfile.Value) []yamlfile.Value {
	items := list.Items()
	if len(items) == 1 && items[0].IsScalar() {
		if text := items[0].Word(""); strings.ContainsAny(text, "、，") && items[0].At().Column <= list.At().Column+1 || !list.IsList() && strings.Contains(text, ",") {
			list.Problem(`%s would be one term; write [a, b] with plain commas, or each term on a line of its own after "- "`, yamlfile.Quote(text))
		}
	}
	return items
}

func readChoice(value yamlfile.Value, choices ...string) string {
	word := strings.ToLower(value.Word(""))
	if known, ok := spellings[strings.TrimSuffix(word, "調")]; ok {
		word = known
	}
	if word != "" && !slices.Contains(choices, word) {
		value.Problem("%s is no choice here; %s", yamlfile.Quote(word), yamlfile.Suggest(word, choices))
	}
	return word
}

func readShare(value yamlfile.Value) *float64 {
	if !value.Given() {
		return nil
	}
	number, percent := strings.CutSuffix(norm.NFKC.String(value.Word("")), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if err != nil || !(0 <= share && share < 1) {
		value.Problem("max_passive cannot be %s; give a share of the sentences under 100%%, like 10%% or 0.1", yamlfile.Quote(value.Word("")))
	}
	return &share
}
