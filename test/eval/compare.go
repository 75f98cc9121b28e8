package main

import (
	"fmt"
	"io"
	"math/big"
	"strings"
)

var measures = []struct {
	name string
	of   func(result) int64
}{
	{"passed on the first cycle", func(r result) int64 { return oneIf(r.Outcome == "completed" && r.Cycles == 1) }},
	{"passed in the end", func(r result) int64 { return oneIf(r.Outcome == "completed") }},
	{"cycles", func(r result) int64 { return int64(r.Cycles) }},
	{"tokens", func(r result) int64 { return r.InputTokens + r.OutputTokens }},
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// compare prints a Markdown table of the series' two arms, paired by task.
func compare(out io.Writer, results []result) error {
	on, off := ofSuite(results, memoryOn), ofSuite(results, memoryOff)
	if len(on) == 0 {
		return nil
	}
	var table strings.Builder
	fmt.Fprintf(&table, "\n| over %d tasks | memory on | memory off | on less off, per task | tasks higher with memory | lower | sign test, p |\n", len(on))
	table.WriteString(strings.Repeat("|---", 7) + "|\n")
	for _, measure := range measures {
		var sumOn, sumOff, higher, lower int64
		for i := range on {
			with, without := measure.of(on[i]), measure.of(off[i])
			sumOn, sumOff = sumOn+with, sumOff+without
			higher, lower = higher+oneIf(with > without), lower+oneIf(with < without)
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %+.2f | %d | %d | %.2g |\n",
			measure.name, sumOn, sumOff, float64(sumOn-sumOff)/float64(len(on)), higher, lower, signTest(higher, lower))
	}
	_, err := io.WriteString(out, table.String())
	return err
}

// signTest returns the exact two-sided chance that a fair coin splits the untied pairs at least so unevenly.
func signTest(higher, lower int64) float64 {
	tail := new(big.Int)
	for k := range min(higher, lower) + 1 {
		tail.Add(tail, new(big.Int).Binomial(higher+lower, k))
	}
	p, _ := new(big.Rat).SetFrac(tail, new(big.Int).Lsh(big.NewInt(1), uint(higher+lower))).Float64()
	return min(1, 2*p)
}
