package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// piece is a figure, a symbol, an equals sign, or anything else.
type piece struct {
	symbol     rune
	figure     Figure
	start, end int
}

const other = '?'

// A figure in a calculation may name what it counts: "120 stores - 100 stores".
var (
	noun      = lazy.Regexp(`^(?: ?[A-Za-z]{2,}| ?[\p{Han}\p{Katakana}ー]{1,4}) ?([-+*/×÷=≈≒)]|x )`)
	ornaments = lazy.Regexp(`^(?: |[A-Z]{0,2}[$¥€£]|約|(?:about|USD|JPY|EUR|GBP) )`)
)

func pieces(text string) []piece {
	var all []piece
	figures := Find(text)
	for at := 0; at < len(text); {
		for len(figures) > 0 && figures[0].Start < at {
			figures = figures[1:]
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		next := piece{symbol: Symbol(r), start: at, end: at + size}
		afterValue := len(all) > 0 && (all[len(all)-1].symbol == 0 || all[len(all)-1].symbol == ')')
		switch ornament := ornaments().FindString(text[at:]); {
		case len(figures) > 0 && figures[0].Start == at:
			next = piece{figure: figures[0], start: at, end: figures[0].End}
			if afterValue && r == '-' { // "120 -100"
				all, next.figure.Value = append(all, piece{symbol: '-', start: at, end: at}), -next.figure.Value
			}
			if found := noun().FindStringSubmatchIndex(text[next.end:]); found != nil {
				next.end += found[2]
			}
		case ornament != "":
			at += len(ornament)
			continue
		case r == '=' || r == '≈' || r == '≒':
			next.symbol = '='
		case r == 'x' && afterValue && !nextIsLetter(text[at+1:]):
			next.symbol = '*'
		case next.symbol == 0:
			next.symbol = other
		}
		all, at = append(all, next), next.end
	}
	return all
}

// expression is the pieces of one well-formed piece of arithmetic.
type expression []piece

func (x expression) evaluate(value func(Figure) float64) (float64, error) {
	tokens := make([]Token, len(x))
	for i, p := range x {
		if tokens[i].Symbol = p.symbol; p.symbol == 0 {
			tokens[i].Value = value(p.figure)
		}
	}
	return Evaluate(tokens)
}

func (x expression) operands() (count int) {
	for _, p := range x {
		if p.symbol == 0 {
			count++
		}
	}
	return count
}

func asWritten(f Figure) float64 { return f.Value }

const maxPieces = 80

// beside returns the longest expression that ends just before an equals sign, or starts just after it.
func beside(all []piece, at int, left bool) expression {
	for length := maxPieces; length > 0; length-- {
		from, to := at+1, at+1+length
		if left {
			from, to = at-length, at
		}
		if from < 0 || to > len(all) {
			continue
		}
		if _, err := expression(all[from:to]).evaluate(asWritten); !errors.Is(err, ErrSyntax) {
			return all[from:to]
		}
	}
	return nil
}

// constant reports whether the operand at i is part of the formula, not a
// fact: the 1 of 1 + r, the 100 of a percentage, the count in a mean.
func (x expression) constant(i int) bool {
	var previous, next rune
	if i > 0 {
		previous = x[i-1].symbol
	}
	if i+1 < len(x) {
		next = x[i+1].symbol
	}
	switch f := x[i].figure; {
	case f.Value == 1:
		ratio := slices.ContainsFunc(x, func(p piece) bool { return p.symbol == '/' || p.figure.ratio() })
		return ratio && strings.ContainsAny(string([]rune{previous, next}), "+-*")
	case f.Value == 100 && f.bare():
		return previous == '*' && slices.ContainsFunc(x, func(p piece) bool { return p.symbol == '/' })
	default:
		return previous == '/' && i > 1 && x[i-2].symbol == ')' && f.Value == float64(x[:i].operands())
	}
}

// Calculate checks the arithmetic that a text shows. It adds the results that
// follow from the evidence to it, and returns the starts of the figures that it
// has accounted for, and what is wrong.
func (e *Evidence) Calculate(text string) (settled map[int]bool, problems []string) {
	settled = map[int]bool{}
	all := pieces(text)
	for at, p := range all {
		var sum, result expression
		switch {
		case p.symbol == '=':
			if sum, result = beside(all, at, true), beside(all, at, false); sum.operands() < 2 {
				sum, result = result, sum
			}
			if len(result) > 1 { // a step on the way: only its last "=" has a result
				result = nil
			}
		case p.symbol == '(' && (at == 0 || all[at-1].symbol != '='):
			// Brackets may as well hold a date or a range, so this is never wrong, only of no help.
			if sum = beside(all, at-1, false); len(sum) == 0 || at+len(sum) < len(all) && all[at+len(sum)].symbol == '=' {
				continue
			}
		}
		if sum.operands() < 2 {
			continue
		}
		problem := e.derive(sum, result, text)
		if problem != "" && p.symbol == '=' {
			problems = append(problems, problem)
		}
		for _, used := range slices.Concat(sum, result) {
			if problem == "" || p.symbol == '=' {
				settled[used.start] = true
			}
		}
	}
	return settled, problems
}

func (e *Evidence) derive(sum, result expression, text string) (problem string) {
	shown := text[sum[0].start:sum[len(sum)-1].end]
	full, percentage := map[int]float64{}, false
	for i, p := range sum {
		f := p.figure
		// "120 - 100" may leave out the scale that the passage gives.
		unscaled := slices.IndexFunc(e.figures, func(held Figure) bool { return f.bare() && Same(held.Value/held.scale, f.Value) })
		switch {
		case p.symbol != 0:
		case sum.constant(i):
			percentage = percentage || f.Value == 100
		case e.Holds(f, true):
		case unscaled >= 0:
			full[f.Start] = e.figures[unscaled].Value
		default:
			return fmt.Sprintf("%s in the calculation %s is in no passage that is cited; cite one that has it", f.Text, shown)
		}
	}
	written, err := sum.evaluate(asWritten)
	if err != nil {
		return fmt.Sprintf("%s cannot be computed: %v", shown, err)
	}
	value, _ := sum.evaluate(func(f Figure) float64 { return cmp.Or(full[f.Start], f.Value) })
	values := []float64{value}
	if percentage {
		values = append(values, value/100)
	}
	if result != nil {
		stated := result[0].figure
		if !slices.ContainsFunc(values, stated.Rounds) && !stated.Rounds(written) {
			return fmt.Sprintf("%s is %s, not %s; correct the result", shown, stated.Spell(values[len(values)-1]), stated.Text)
		}
		e.figures = append(e.figures, stated)
	}
	e.results = append(e.results, values...)
	return ""
}
