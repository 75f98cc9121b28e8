package main

import "testing"

func TestSignTestIsExactAndTwoSided(t *testing.T) {
	for _, c := range []struct {
		higher, lower int64
		want          float64
	}{{0, 0, 1}, {1, 0, 1}, {3, 3, 1}, {5, 0, 2.0 / 32}, {0, 6, 2.0 / 64}, {8, 2, 2 * (1 + 10 + 45) / 1024.0}} {
		if got := signTest(c.higher, c.lower); got != c.want {
			t.Errorf("%d against %d: p is %v, not %v", c.higher, c.lower, got, c.want)
		}
	}
}
