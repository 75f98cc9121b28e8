package angles

import (
	"math"
	"slices"
)

const (
	// Fewest is the number of loops from which an angle's rate means something.
	Fewest = 10
	// falseAlarm bounds the chance that any of several equal angles is blamed.
	falseAlarm = 0.05
	// A gap is worth acting on once one rate is this many times the other.
	leastRatio = 1.5
)

// Count is some loops, and those among them whose outcome was yes.
type Count struct{ Loops, Yes int }

// Rate is zero if there are no loops.
func (c Count) Rate() float64 { return float64(c.Yes) / float64(max(1, c.Loops)) }

// Less returns the other loops.
func (c Count) Less(part Count) Count { return Count{c.Loops - part.Loops, c.Yes - part.Yes} }

// underperforms reports whether an angle does clearly worse than the other loops. Among
// those, a second bad angle would hide it, so it is also tested against each angle alone.
// The two kinds of test then share falseAlarm.
func underperforms(own, others Count, angles []Count, unwanted bool) bool {
	order := func(other Count) (low, high Count) {
		if unwanted {
			return other, own
		}
		return own, other
	}
	worse := func(other Count, tests int) bool {
		low, high := order(other)
		return clearlyBelow(low, high, tests)
	}
	n := len(angles)
	if n <= 2 {
		return worse(others, n)
	}
	return worse(others, 2*n) || apart(order(others)) && slices.ContainsFunc(angles, func(other Count) bool { return worse(other, 2*n*(n-1)) })
}

func apart(low, high Count) bool {
	return min(low.Loops, high.Loops) >= Fewest && low.Rate()*leastRatio <= high.Rate()
}

// clearlyBelow reports whether low's rate is clearly below high's, by Fisher's exact
// test, corrected for the number of comparisons.
func clearlyBelow(low, high Count, compared int) bool {
	if !apart(low, high) {
		return false
	}
	loops, yes, chance := low.Loops+high.Loops, low.Yes+high.Yes, 0.0
	for k := max(0, yes-high.Loops); k <= low.Yes; k++ {
		chance += math.Exp(logChoose(low.Loops, k) + logChoose(high.Loops, yes-k) - logChoose(loops, yes))
	}
	return chance < falseAlarm/float64(compared)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1)) // the sign is positive
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
