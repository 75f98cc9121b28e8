package main

import "testing"

func TestFindExample(t *testing.T) {
	for report, want := range map[string]example{
		"Off by one: `Sum(2, 2)` returns 5, want 4.":                    {"Sum(2, 2)", "4", "Sum"},
		"In `text.go`, `text.Trim(\" a\")` is wrong; expected \"a b\".": {`text.Trim(" a")`, `"a b"`, "Trim"},
		"`New(3).Items()` returns `nil`, want []int{1, 2} as before":    {"New(3).Items()", "[]int{1, 2}", "Items"},
		"`Delay(1)` should return `2 * time.Second`":                    {"Delay(1)", "2 * time.Second", "Delay"},
		"The sum is wrong, want 4":                                      {},
		"`Sum(2, 2)` is wrong":                                          {},
		"`Sum(2,` returns 5, want 4":                                    {},
	} {
		if got, ok := findExample(report); got != want || ok != (want != example{}) {
			t.Errorf("findExample(%q) = %+v, %t; want %+v", report, got, ok, want)
		}
	}
}
