package main

import (
	"math"
	"testing"
)

func TestMeasuresAgreeWithWorkedExamples(t *testing.T) {
	found, grades := []string{"x", "y", "a"}, map[string]float64{"a": 1}
	if ndcg(found, grades) != 0.5 || ndcg(nil, grades) != 0 || recall(found, grades, 2) != 0 || recall(found, grades, 5) != 1 {
		t.Errorf("with one relevant document in third place, nDCG is %v", ndcg(found, grades))
	}
	// (1 + 2/log2(4)) / (2 + 1/log2(3))
	if got := ndcg(found, map[string]float64{"x": 1, "a": 2}); math.Abs(got-0.7602) > 1e-4 {
		t.Errorf("with grades, nDCG is %v", got)
	}
}
