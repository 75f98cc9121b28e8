package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// sheet is a scenario's named figures, in order.
type sheet struct{ entries []entry }

type entry struct {
	name   string
	stated figure.Figure
	// exact is the value before it was rounded to be stated.
	exact float64
	// sourced says that it rests, at least in part, on a quoted figure.
	computed, sourced bool
}

var assumed = lazy.Regexp(`(?i)\bassum|仮定|想定|前提`)

// enter takes `name = figure` or `name = formula = figure`, and says what is wrong with it.
func (s *sheet) enter(statement string, support *citation.Support) (problem string) {
	parts := strings.Split(statement, "=")
	last := parts[len(parts)-1]
	e := entry{name: strings.ToLower(strings.TrimSpace(parts[0])), computed: len(parts) > 2}
	if _, name, labelled := strings.Cut(e.name, ": "); labelled {
		e.name = name
	}
	figures := slices.DeleteFunc(figure.Find(last), func(f figure.Figure) bool { return f.Weak && f.Value != 1 })
	if len(figures) > 0 {
		e.stated, e.exact = figures[0], figures[0].Value
	}
	// It is entered even if wrong, so that one mistake is reported once.
	defer func() { s.entries = append(s.entries, e) }()
	switch _, err := s.evaluate(last, exact); {
	case !strings.ContainsFunc(e.name, unicode.IsLetter):
		return fmt.Sprintf("%q has no name; start the line with one, as in loss = sales * drop = $20 million", statement)
	case len(figures) == 0 || err == nil && strings.ContainsAny(last, "*/×÷+"):
		return fmt.Sprintf("%s has no figure at its end; write %[1]s = FIGURE, or %[1]s = FORMULA = RESULT", e.name)
	case slices.ContainsFunc(s.entries, func(other entry) bool { return other.name == e.name }):
		return e.name + " is given twice in this scenario; use another name"
	case e.computed:
		return s.recompute(&e, parts[1:len(parts)-1])
	case support.Broken: // reported where the footnote is
		e.sourced = true
	case support.Holds(e.stated, figure.Falls(statement)):
		e.sourced = true
	case assumed().MatchString(statement):
	case len(support.Sources) > 0:
		return fmt.Sprintf("%s = %s is in no passage that it cites (%s); correct it, or quote a passage that has it", e.name, e.stated.Text, support.Quoted())
	default:
		return fmt.Sprintf("%s = %s has no source; add a footnote that quotes it, or if it is your own stress, write (assumed) or (仮定) after it", e.name, e.stated.Text)
	}
	return ""
}

func exact(e entry) float64  { return e.exact }
func stated(e entry) float64 { return e.stated.Value }

// recompute takes a formula, and after it any steps that show its working.
func (s *sheet) recompute(e *entry, steps []string) (problem string) {
	for i, formula := range steps {
		formula = strings.TrimSpace(formula)
		result, err := s.evaluate(formula, exact)
		rounded, _ := s.evaluate(formula, stated)
		switch {
		case err != nil:
			return fmt.Sprintf("the formula of %s, %s, cannot be computed: %v", e.name, formula, err)
		case i == 0 && result.stray != "":
			return fmt.Sprintf("%s in the formula of %s comes from nowhere; give it a line of its own above, with a footnote or (assumed)", result.stray, e.name)
		case i == 0:
			e.exact, e.sourced = result.value, result.sourced && result.operands > 1
		}
		if !e.stated.Rounds(result.value) && !e.stated.Rounds(rounded.value) {
			return fmt.Sprintf("%s = %s is %s, not %s; correct the result or the formula", e.name, formula, e.stated.Spell(result.value), e.stated.Text)
		}
	}
	return ""
}

type result struct {
	value    float64
	sourced  bool
	operands int
	// stray is a number that is neither an entry's nor a constant.
	stray string
}

// constants convert periods and percentages.
var constants = []float64{1, 2, 4, 7, 12, 24, 52, 100, 360, 365}

func (s *sheet) evaluate(formula string, valueOf func(entry) float64) (r result, err error) {
	longestFirst := slices.SortedStableFunc(slices.Values(s.entries), func(a, b entry) int { return cmp.Compare(len(b.name), len(a.name)) })
	var tokens []figure.Token
	for rest := strings.ToLower(formula); ; {
		if rest = strings.TrimLeft(rest, " $¥€£円"); rest == "" {
			break
		}
		first, size := utf8.DecodeRuneInString(rest)
		token := figure.Token{Symbol: figure.Symbol(first)}
		named := slices.IndexFunc(longestFirst, func(e entry) bool { return e.name != "" && strings.HasPrefix(rest, e.name) })
		switch {
		case named >= 0:
			token, size = figure.Token{Value: valueOf(longestFirst[named])}, len(longestFirst[named].name)
			r.sourced = r.sourced || longestFirst[named].sourced
		case token.Symbol != 0:
		case strings.HasPrefix(rest, "x "):
			token.Symbol = '*'
		default:
			figures := figure.Find(rest)
			if len(figures) == 0 || figures[0].Start > 0 {
				word := strings.FieldsFunc(rest, func(r rune) bool { return figure.Symbol(r) != 0 })[0]
				return r, fmt.Errorf("%q is not given above it in this scenario; add a line for it, or spell it as it is there", strings.TrimSpace(word))
			}
			token.Value, size = figures[0].Value, figures[0].End
			s.account(figures[0], &r)
		}
		if token.Symbol == 0 {
			r.operands++
		}
		tokens, rest = append(tokens, token), rest[size:]
	}
	r.value, err = figure.Evaluate(tokens)
	return r, err
}

// account finds where a number that is written into a formula comes from.
func (s *sheet) account(number figure.Figure, r *result) {
	if i := slices.IndexFunc(s.entries, func(e entry) bool { return figure.Same(e.stated.Value, number.Value) }); i >= 0 {
		r.sourced = r.sourced || s.entries[i].sourced
	} else if !slices.Contains(constants, number.Value) {
		r.stray = number.Text
	}
}
