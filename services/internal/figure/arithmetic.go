package figure

import (
	"errors"
	"math"
)

// Token is an operator or a bracket, or with no Symbol, a number.
type Token struct {
	Symbol rune
	Value  float64
}

// Symbol returns the operator or bracket that a character means, or 0.
func Symbol(r rune) rune {
	switch r {
	case '+', '-', '*', '/', '^', '(', ')':
		return r
	case '×', '·', '✕':
		return '*'
	case '÷':
		return '/'
	}
	return 0
}

// The errors of Evaluate.
var (
	ErrSyntax    = errors.New("it is not arithmetic; use + - * / ^ and matching brackets")
	ErrUndefined = errors.New("it divides by zero, or has no finite value")
)

const maxTokens = 1000

// Evaluate computes an expression, with the usual precedence.
func Evaluate(tokens []Token) (float64, error) {
	if len(tokens) > maxTokens {
		return 0, ErrSyntax
	}
	p := parser{rest: tokens}
	value := p.sum()
	switch {
	case p.broken || len(p.rest) > 0:
		return 0, ErrSyntax
	case p.undefined || math.IsNaN(value) || math.IsInf(value, 0):
		return 0, ErrUndefined
	}
	return value, nil
}

type parser struct {
	rest              []Token
	broken, undefined bool
}

func (p *parser) take(symbol rune) bool {
	if len(p.rest) == 0 || p.rest[0].Symbol != symbol {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) sum() float64 {
	for value := p.product(); ; {
		switch {
		case p.take('+'):
			value += p.product()
		case p.take('-'):
			value -= p.product()
		default:
			return value
		}
	}
}

func (p *parser) product() float64 {
	for value := p.power(); ; {
		switch {
		case p.take('*'):
			value *= p.power()
		case p.take('/'):
			divisor := p.power()
			value, p.undefined = value/divisor, p.undefined || divisor == 0
		default:
			return value
		}
	}
}

func (p *parser) power() (value float64) {
	switch next := p.rest; {
	case p.take('-'):
		return -p.power()
	case p.take('('):
		value = p.sum()
		p.broken = !p.take(')') || p.broken
	case p.take(0):
		value = next[0].Value
	default:
		p.broken = true
	}
	if p.take('^') {
		return math.Pow(value, p.power())
	}
	return value
}
