package figure

import (
	"errors"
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

// brackets returns the values of the parts in brackets, which a later step may show.
func (x expression) brackets() (values []Figure) {
	var open []int
	for i, p := range x {
		switch p.symbol {
		case '(':
			open = append(open, i)
		case ')':
			value, _ := x[open[len(open)-1] : i+1].evaluate(asWritten) // the whole has a value
			values, open = append(values, Figure{Value: value, scale: 1, Weak: true}), open[:len(open)-1]
		}
	}
	return values
}
