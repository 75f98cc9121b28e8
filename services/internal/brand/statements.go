package brand

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// statement is a way in which guides put a rule into words.
type statement struct {
	pattern *regexp.Regexp
	// apply is given the pattern's number, if it has one, and whether the clause forbids.
	apply func(r *rules, number int, negated bool)
}

// fewPassives is what "prefer the active voice" allows.
const fewPassives = 0.1

var statements = sync.OnceValue(func() []statement {
	says := func(pattern string, apply func(*rules, int, bool)) statement {
		return statement{regexp.MustCompile("(?i)" + pattern), apply}
	}
	person := func(person string) func(*rules, int, bool) {
		return func(r *rules, _ int, negated bool) {
			if !negated && !slices.Contains(r.persons, person) {
				r.persons = append(r.persons, person)
			}
		}
	}
	style := func(named, opposite string) func(*rules, int, bool) {
		return func(r *rules, _ int, negated bool) {
			if r.style = named; negated {
				r.style = opposite
			}
		}
	}
	return []statement{
		says(`sentence\D*?(\d+) words|(\d+) words\D*sentence`, func(r *rules, n int, _ bool) { r.maxWords = n }),
		says(`(?:[一1]文|文の長さ|文は)\D*?(\d+)文?字`, func(r *rules, n int, _ bool) { r.maxCharacters = n }),
		says(`active voice|voice: active|能動態`, func(r *rules, _ int, _ bool) { r.allowPassives(fewPassives) }),
		says(`\bpassives?\b|受動態|受け?身`, func(r *rules, _ int, negated bool) {
			if negated {
				r.allowPassives(fewPassives)
			}
		}),
		says(`(?:\bpassive|受動態|受け?身)\D*?(\d\d?) ?%`, func(r *rules, n int, _ bool) { r.maxPassive = new(float64(n) / 100) }),
		says(`second.person|person: (?:second|you)|\bas ["“]?you\b|二人称|「あなた」と`, person(second)),
		says(`first.person plural|person: we|\bas ["“]we\b|一人称.*(?:私たち|わたしたち|当社|弊社)`, person(plural)),
		says(`first.person singular`, person(singular)),
		says(`first.person(?:\W*$| \()|person: first`, person(first)),
		says(`third.person|person: third|三人称`, person(third)),
		says(`です[・、/]?ます|敬体`, style(polite, plain)),
		says(`である[」"]?[調体]|だ[・、/]である|常体`, style(plain, polite)),
		says(`exclamation|感嘆符`, func(r *rules, _ int, negated bool) {
			if negated {
				r.maxExclamations = new(0)
			}
		}),
		says(`(\d+) exclamation|感嘆符\D*(\d+)`, func(r *rules, n int, _ bool) { r.maxExclamations = &n }),
		says(`\bone exclamation`, func(r *rules, _ int, _ bool) { r.maxExclamations = new(1) }),
	}
})

var negation = lazy.Regexp(`(?i)\b(?:no|not|never|avoid)\b|n['’]t\b|使わ|使いません|使用し(?:ない|ません)|書か|避け|禁止|控え|ではなく`)

// clauses keeps a negation with what it negates: "polite, not plain", "常体ではなく敬体".
var clauses = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(", not ", "\nnot ", ", never ", "\nnever ", " and never ", "\nnever ", " and avoid ", "\navoid ", "; ", "\n",
		"です、ます", "ですます", "だ、である", "だ・である", "は、", "は", "、", "\n", "ではなく", "ではなく\n", "使わず", "使わず\n")
})

func (r *rules) allowPassives(share float64) {
	if r.maxPassive == nil {
		r.maxPassive = &share
	}
}

// readStatement applies the rules that a sentence states, and reports whether it spoke of any.
func (r *rules) readStatement(sentence string, forbids bool) (understood bool) {
	for clause := range strings.SplitSeq(clauses().Replace(norm.NFKC.String(sentence)), "\n") {
		// An average is no limit on one sentence, and "don't mix the styles" chooses neither.
		if strings.Contains(strings.ToLower(clause), "average") || strings.Contains(clause, "平均") || strings.Contains(clause, "混") {
			continue
		}
		for _, s := range statements() {
			if found := s.pattern.FindStringSubmatch(clause); found != nil {
				number, _ := strconv.Atoi(strings.Join(found[1:], "")) // 0 where the pattern has none
				s.apply(r, number, forbids || negation().MatchString(clause))
				understood = true
			}
		}
	}
	return understood
}
