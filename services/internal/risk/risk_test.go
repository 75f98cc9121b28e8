package risk_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/risk"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

type file string

func (f file) Size() int64 { return int64(len(f)) }

func (f file) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(string(f))), nil
}

const sound = `| ID | Risk | Likelihood | Impact | Risk score | Mitigation | Source |
|---|---|---|---|---|---|---|
| R1 | A client worth 40% leaves | 3 | High | 12 | Sign 2 more | [^1] |
| **R2** | Rates rise | low | 2 (minor) | 4 | Fix the rate | [^1] |

## Scenario R1: the client leaves

- sales = $80 million [^1]
- client share = 40%[^1]
- months = 7 (assumed)
- lost = sales*client share*months/12 = $18.7 million
- **left** = sales - lost = $61.3 million

We would lose $18.7 million.

## Elsewhere

A figure such as 99 is not the scenario's.

[^1]: a.txt "Sales were $80 million, 40% from one client"
`

func check(t *testing.T, text string) string {
	t.Helper()
	library, err := source.Open(t.Context(), "in", map[string]source.File{"a.txt": file("Sales were $80 million, 40% from one client.")})
	if err != nil {
		t.Fatal(err)
	}
	notes, err := citation.Trace(t.Context(), text, prose.ParseMarkdown(text), library)
	if err != nil {
		t.Fatal(err)
	}
	risks, inMatrix := risk.Matrix(text, notes)
	_, inScenarios := risk.Scenarios(text, notes, risks, risk.Serious(risks, 12))
	var said strings.Builder
	for _, problem := range slices.Concat(notes.Problems, inMatrix, inScenarios) {
		fmt.Fprintf(&said, "%d: %s\n", problem.Line, problem.Message)
	}
	return said.String()
}

func TestOneChangeToASoundMatrix(t *testing.T) {
	const formula = "sales*client share*months/12"
	for _, c := range []struct{ from, to, want string }{
		{"", "", ""},
		{formula, "`$80M × 40% × 7 ÷ 12`", ""},
		{formula, "Sales x client share x (months / 12) = 32,000,000 * 7 / 12", ""},
		{"sales - lost = $61.3 million", "sales * (1 - client share) ^ 2 ≈ $28.8M", ""},
		{"$61.3 million", "$61,333,333", ""},
		{"$61.3 million", "$61,300,000", ""},

		{"| Likelihood ", "| Chance ", "0: there is no risk matrix"},
		{"| 3 |", "| 6 |", `3: the likelihood of R1 is "6"`},
		{"| 3 |", "| 3.5 |", "the likelihood of R1"},
		{"| 3 |", "| 5% |", "the likelihood of R1"},
		{"| High |", "| low-high |", "the impact of R1"},
		{"| High |", "| |", "the impact of R1"},
		{"| 12 |", "| 9 |", "3 × 4 = 12, not 9"},
		{"Fix the rate", "N/A", "4: R2 has no mitigation"},
		{"Rates rise", "-", "R2 does not say"},
		{"**R2**", "R1", "4: this risk needs an ID"},
		{"rate | [^1]", "rate | a.txt", "4: R2 has no source"},
		{"rate | [^1]", "rate | [^2]", "[^2] is not defined"},
		{"worth 40%", "worth 60%", "3: the figure 60%"},
		{"a.txt", "b.txt", "not among the sources"},
		{"| low | 2 (minor) | 4 |", "| 1 | 5 | 5 |", "R2 (likelihood 1, impact 5) has no stress scenario"},
		{"Scenario R1", "Scenario R9", "6: the matrix has no risk R9"},
		{"= $80 million [^1]", "= $90 million [^1]", "8: sales = 90 million is in no passage"},
		{"7 (assumed)", "7", "10: months = 7 has no source"},
		{"= $18.7 million", "= $18.9 million", "is 18.667 million, not 18.9 million"},
		{"= $18.7 million", "= $18.7 billion", "not 18.7 billion"},
		{" = $18.7 million", "", "11: lost has no figure at its end"},
		{"months/12", "weeks/12", `"weeks" is not given above`},
		{"months/12", "0.5833", "0.5833 in the formula of lost comes from nowhere"},
		{"months/12", "months/(12-12)", "divides by zero"},
		{"months/12", "(months/12", "not arithmetic"},
		{"**left**", "lost", "given twice"},
		{"lose $18.7 million", "lose $1.87 million", "14: the figure 1.87 million"},
		{"[^1]\n- client share = 40%[^1]", "(assumed)\n- client share = 40% (assumed)", "6: the scenario for R1 computes nothing from a sourced figure"},
	} {
		if !strings.Contains(sound, c.from) {
			t.Fatalf("the matrix has no %q", c.from)
		}
		if said := check(t, strings.Replace(sound, c.from, c.to, 1)); (said == "") != (c.want == "") || !strings.Contains(said, c.want) {
			t.Errorf("with %q\ngot  %q\nwant %q", c.to, said, c.want)
		}
	}
}

func TestRatingEveryRiskLowSparesNoScenario(t *testing.T) {
	got := risk.IDs(risk.Serious([]risk.Risk{{"R1", 1, 1}, {"R2", 2, 1}}, 12))
	if !slices.Equal(got, []string{"R2"}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyStatementsMayBeQuotedLater(t *testing.T) {
	if got := risk.Statements(sound, nil); !strings.Contains(got, "left = sales - lost = $61.3 million") || strings.Contains(got, "We would") {
		t.Errorf("got %q", got)
	}
}
