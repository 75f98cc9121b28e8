package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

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
		case (p.symbol == '(' || p.symbol == 0) && (at == 0 || all[at-1].symbol == other) || p.symbol == '(' && all[at-1].symbol == 0:
			// With no equals sign it may be a date or a range, so this is never wrong, only of no help.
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
		if len(result) > 1 && problem == "" { // its figures have yet to be traced
			result = nil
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
	if step, err := result.evaluate(asWritten); len(result) > 1 && err == nil { // a step of the working
		if math.Abs(step-written) > math.Abs(written)/100 {
			return fmt.Sprintf("%s does not equal %s; correct the working", shown, text[result[0].start:result[len(result)-1].end])
		}
	} else if len(result) == 1 {
		stated := result[0].figure
		if !slices.ContainsFunc(values, stated.Rounds) && !stated.Rounds(written) {
			return fmt.Sprintf("%s is %s, not %s; correct the result", shown, stated.Spell(values[len(values)-1]), stated.Text)
		}
		e.figures = append(e.figures, stated)
	}
	e.results = append(e.results, values...)
	e.figures = append(e.figures, sum.brackets()...)
	return ""
}
