package brand

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Top is the score of a text that breaks no rule.
const Top = 10

// Why a text cannot be scored.
var (
	ErrNoProse = errors.New("it has no sentence outside its headings, tables, code and markup; write some")
	ErrNoRule  = errors.New("none of the guide's rules applies to its language; add one that does")
)

// Score is how well a text keeps to a guide.
type Score struct {
	Language prose.Language
	// Points is Top less what the items lost, and at least 0.
	Points float64
	// Items has an entry for each rule that applies.
	Items []Item
}

// Item is the outcome of one rule.
type Item struct {
	// Rule is the guide's key.
	Rule string
	Lost float64
	// Detail says what was counted, against what.
	Detail string
	Faults []Fault
}

// Fault is a place that breaks a rule. Message gives the cause and the remedy.
type Fault struct {
	Line    int
	Message string
}

// text is a document under some rules.
type text struct {
	rules
	document prose.Document
	language prose.Language
	// sentences are the author's own running text.
	sentences []prose.Sentence
}

// Score holds a document to the guide's rules for its language. Points are
// taken off, not averaged, so that rules which are kept hide none that is broken.
func (g Guide) Score(document prose.Document) (Score, error) {
	t := text{document: document, language: document.Language(), sentences: document.Sentences(prose.Paragraph, prose.ListItem)}
	if len(t.sentences) == 0 {
		t.sentences = document.Sentences(prose.Quote)
	}
	if len(t.sentences) == 0 {
		return Score{}, ErrNoProse
	}
	t.rules = g.rulesFor(t.language)
	score := Score{Language: t.language, Points: Top}
	items := []*Item{t.terms("avoid", t.avoid, 1), t.terms("prefer", t.replace, 0.5), t.vocabulary(), t.exclamations()}
	if t.language != prose.Other {
		items = append(items, t.length(), t.person(), t.passives(), t.styles())
	}
	for _, item := range items {
		if item != nil {
			item.Lost = round(item.Lost)
			score.Items, score.Points = append(score.Items, *item), max(0, round(score.Points-item.Lost))
		}
	}
	if len(score.Items) == 0 {
		return Score{}, ErrNoRule
	}
	return score, nil
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// inLanguage leaves out the Japanese terms unless the text is Japanese.
func (t text) inLanguage(terms []Term) []Term {
	return slices.DeleteFunc(slices.Clone(terms), func(term Term) bool {
		return t.language != prose.Japanese && prose.LanguageOf(term.Text) == prose.Japanese
	})
}

func (t text) terms(rule string, terms []Term, each float64) *Item {
	if terms = t.inLanguage(terms); len(terms) == 0 {
		return nil
	}
	item := &Item{Rule: rule}
	for _, match := range Find(t.document, terms, textsOf(t.use)) {
		term := terms[match.Phrase]
		item.add(match.Line, "%q is a term that the guide avoids, on its line %d; %s", match.Text, term.Line, term.Remedy())
	}
	item.Lost, item.Detail = each*float64(len(item.Faults)), fmt.Sprintf("unwanted terms found: %d, of a list of %d", len(item.Faults), len(terms))
	return item
}

// vocabulary asks for a few of the terms to use: a long list cannot all fit one text.
func (t text) vocabulary() *Item {
	const enough, weight = 3, 3
	terms := textsOf(t.inLanguage(t.use))
	if len(terms) == 0 {
		return nil
	}
	unused := slices.Clone(terms)
	for _, match := range prose.NewMatcher(terms...).In(t.document.Blocks...) {
		unused[match.Phrase] = ""
	}
	unused = slices.DeleteFunc(unused, func(term string) bool { return term == "" })
	used, wanted := len(terms)-len(unused), min(enough, len(terms))
	item := &Item{Rule: "use", Detail: fmt.Sprintf("the guide's terms used: %d, of %d wanted", used, wanted)}
	if used < wanted {
		item.Lost = weight * float64(wanted-used) / float64(wanted)
		item.add(t.sentences[0].Line, "too few of the guide's own terms occur; work in %d of: %s", wanted-used, strings.Join(unused, ", "))
	}
	return item
}

func (i *Item) add(line int, format string, args ...any) {
	i.Faults = append(i.Faults, Fault{line, fmt.Sprintf(format, args...)})
}
